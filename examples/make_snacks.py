"""Print snacks.csv: a made-up tasting in which some snacks were handed out far more often."""

import math
import random

TASTERS, PLATE = 150, 4
# How much each snack is liked, and how readily it is handed out.
SNACKS = {
    "Chocolate brownie": (2.1, 2.5),
    "Dried mango": (1.9, 1),
    "Roasted almonds": (1.1, 2),
    "Salted crisps": (0.8, 12),
    "Cheese straws": (0.5, 1.5),
    "Popcorn": (0.0, 8),
    "Oat flapjack": (-0.3, 3),
    "Wasabi peas": (-0.6, 0.6),
    "Pretzels": (-1.0, 6),
    "Apple slices": (-1.4, 2),
    "Rice cakes": (-2.2, 4),
    "Liquorice": (-2.7, 1),
}
stream = random.Random(1)


def noisy_order(strengths):
    """A Plackett-Luce draw: add Gumbel noise to each strength, and sort."""
    noisy = {key: value - math.log(-math.log(stream.random())) for key, value in strengths.items()}
    return sorted(noisy, key=noisy.get, reverse=True)


print("ranker,item,rank")
for taster in range(1, TASTERS + 1):
    plate = noisy_order({snack: math.log(supply) for snack, (_, supply) in SNACKS.items()})[:PLATE]
    for rank, snack in enumerate(noisy_order({snack: SNACKS[snack][0] for snack in plate}), 1):
        print(f"t{taster:03},{snack},{rank}")
