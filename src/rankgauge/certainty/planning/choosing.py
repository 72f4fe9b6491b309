"""Choosing sets one after another, each the one that most lowers the expected error."""

import numpy as np

from rankgauge.certainty.planning.beliefs import SHORTLIST, Belief, Menu
from rankgauge.core.arrays import Bools, Ints

#: The gains are worked out afresh once the sets chosen from them have removed this much error.
STALE_GAIN = 0.05
#: Priorities add up. A join that cannot wait for a later ranker outranks even a fresh item.
_BARRED, _JOINING, _FRESH, _URGENT = -8, 1, 2, 4


class Chooser:
    """Picks sets for a belief, and adds each to it. Separate groups of items are joined first."""

    def __init__(self, belief: Belief, length: int) -> None:
        self.belief, self.length = belief, length
        components = belief.posterior.components
        self._groups = np.where(components > 0, components, -1 - np.arange(belief.size))
        #: Items that the data or the plan links to the largest component.
        self.joined: Bools = components == 1
        self.groups_apart = int(max(components.max() - 1, 0) + (components == 0).sum())
        self._menu: Menu | None = None
        self._gained = self._chosen = 0.0

    def choose(
        self,
        allowed: Bools | None = None,
        fresh: Bools | None = None,
        *,
        sets_left: float = np.inf,
        repeats: float = 1.0,
    ) -> Ints:
        """The next set, from the allowed items, and from the fresh ones as far as they last.

        For a forecast, one set may stand for several `repeats`.
        """
        can_wait = (sets_left - 1) * (self.length - 1) >= self.groups_apart
        joining = _JOINING if can_wait else _URGENT
        menu = self._menu
        if menu is None or self._is_stale(menu, allowed, fresh):
            menu = self._renew(self._priority(slice(None), allowed, fresh), joining)
        picked = self._pick(menu, self._priority(menu.items, allowed, fresh), joining)
        items = menu.items[picked]
        information = self.belief.posterior.information(items) * repeats
        self.belief.add(items, information)
        # Until the gains are renewed, those of these items fade as their precision grows.
        self._fade[picked] /= 1 + information.diagonal() * menu.slack[picked]
        block = picked[:, None], picked
        worth = information.trace() / max(menu.links[block].sum(), 1e-300)
        self._gained += worth * menu.gains[block].sum() / 2
        self._chosen += self.length
        if self.groups_apart and self.joined[items].any():
            self._join(items)
        return items

    def _join(self, items: Ints) -> None:
        met = np.unique(self._groups[items[~self.joined[items]]])
        self.joined[items] = True
        self.groups_apart -= len(met)
        for component in met[met > 0].tolist():
            self.joined[self._groups == component] = True
            # The gap between two whole groups has narrowed, which fading does not show.
            self._gained += STALE_GAIN * self.belief.joint

    def _priority(self, items: Ints | slice, allowed: Bools | None, fresh: Bools | None) -> Ints:
        if allowed is None or fresh is None:
            return np.zeros(len(self._groups[items]), np.int64)
        return np.where(allowed[items], _FRESH * fresh[items], _BARRED)

    def _is_stale(self, menu: Menu, allowed: Bools | None, fresh: Bools | None) -> bool:
        whole = len(menu.items) == self.belief.size
        if self._gained >= STALE_GAIN or self._chosen >= len(menu.items) * (2 if whole else 0.5):
            return True
        if whole:
            return False
        # A shortlist may lack what this ranker needs, or have run out of groups to join.
        apart = np.unique(self._groups[menu.items[~self.joined[menu.items]]])
        return len(apart) < min(self.groups_apart, self.length - 1) or any(
            mask is not None
            and mask[menu.items].sum() < min(self.length, int(np.count_nonzero(mask)))
            for mask in (allowed, fresh)
        )

    def _renew(self, priority: Ints, joining: int) -> Menu:
        rng, length = self.belief.rng, self.length
        if self.groups_apart and not self.belief.joint:
            # A shortlist needs items of separate groups, and some that are joined already.
            apart = rng.permutation(np.flatnonzero((priority >= 0) & ~self.joined))
            apart = apart[np.sort(np.unique(self._groups[apart], return_index=True)[1])]
            anchors = rng.permutation(np.flatnonzero((priority >= 0) & self.joined))
            priority[apart[: max(length, SHORTLIST // 2)]] += joining
            priority[anchors[: SHORTLIST // (2 * length) + 1]] += joining
        menu = self._menu = self.belief.menu(length, priority)
        self._gained = self._chosen = 0.0
        # A trace of chance settles which of equal items is taken.
        self._fade = 1 + 1e-6 * rng.random(len(menu.items))
        self._promise = np.partition(menu.gains, 1 - length, axis=1)[:, 1 - length :].sum(axis=1)
        return menu

    def _pick(self, menu: Menu, priority: Ints, joining: int) -> Ints:
        """Start from the most promising item, and keep adding the one that gains most with them."""
        fade, picked = self._fade, np.empty(self.length, np.int64)
        values, gains = self._promise * fade, np.zeros(len(priority))
        groups = np.where(self.joined[menu.items], 0, self._groups[menu.items])
        # To join groups: an item of a separate one, then a joined item, then further groups.
        wanted = waiting = groups != 0
        for held in range(self.length):
            rank = priority + joining * wanted if self.groups_apart else priority
            item = picked[held] = np.where(rank == rank.max(), values * fade, -np.inf).argmax()
            priority[item] = _BARRED
            values = gains = gains + menu.gains[item] * fade[item]
            if self.groups_apart:
                waiting = waiting & (groups != groups[item])
                wanted = groups == 0 if groups[picked[: held + 1]].all() else waiting
        return picked
