"""Choosing sets one after another, each the one that most lowers the expected error."""

import numpy as np

from rankgauge.certainty.planning.beliefs import Belief, Menu
from rankgauge.core.arrays import Bools, Ints

#: The gains are worked out afresh once the sets chosen from them have removed this much error.
STALE_GAIN = 0.05
#: Priorities add up. Any allowed item has the first; an urgent join outranks even a fresh item.
_ALLOWED, _JOINING, _FRESH, _URGENT = 1, 2, 4, 8
WORTH = 1
PASSES = 1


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
        joining = (
            _URGENT
            if sets_left * (self.length - 1) < self.groups_apart + self.length - 1
            else _JOINING
        )
        if self._menu is None or self._is_stale(self._menu, allowed, fresh):
            self._renew(self._priority(slice(None), allowed, fresh), joining)
        assert self._menu is not None
        menu = self._menu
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
            met = np.unique(self._groups[items[~self.joined[items]]])
            self.joined[items] = True
            for group in met[met > 0].tolist():
                self.joined[self._groups == group] = True
                self._gained += STALE_GAIN * (len(menu.items) == self.belief.size)
            self.groups_apart -= len(met)
        return items

    def _priority(self, items: Ints | slice, allowed: Bools | None, fresh: Bools | None) -> Ints:
        if allowed is None or fresh is None:
            return np.full(len(self._groups[items]), _ALLOWED)
        return np.where(allowed[items], _ALLOWED + _FRESH * fresh[items], -2 * _URGENT)

    def _is_stale(self, menu: Menu, allowed: Bools | None, fresh: Bools | None) -> bool:
        if len(menu.items) == self.belief.size:
            return self._gained >= STALE_GAIN or self._chosen >= 2 * len(menu.items)
        short = any(
            mask is not None and mask[menu.items].sum() < min(self.length, mask.sum())
            for mask in (allowed, fresh)
        )
        waiting = min(self.groups_apart, self.length - 1)
        short |= (
            waiting > 0
            and len(np.unique(self._groups[menu.items[~self.joined[menu.items]]])) < waiting
        )
        return short or self._gained >= STALE_GAIN or self._chosen >= len(menu.items) / 2

    def _renew(self, priority: Ints, joining: int) -> None:
        if self.groups_apart:
            # A shortlist needs items of separate groups, and some that are joined already.
            rng, open_to = self.belief.rng, priority > 0
            apart = rng.permutation(np.flatnonzero(open_to & ~self.joined))
            apart = apart[np.unique(self._groups[apart], return_index=True)[1]]
            anchors = rng.permutation(np.flatnonzero(open_to & self.joined))
            priority[apart[: max(self.length, 100)]] += joining
            priority[anchors[: self.length // 2 + 10]] += joining
        menu = self._menu = self.belief.menu(self.length, priority)
        self._gained = self._chosen = 0.0
        # A trace of chance settles which of equal items is taken.
        self._fade = 1 + 1e-6 * self.belief.rng.random(len(menu.items))
        partners = np.partition(menu.gains, -self.length + 1, axis=1)[:, -self.length + 1 :]
        self._promise = partners.sum(axis=1)

    def _pick(self, menu: Menu, priority: Ints, joining: int) -> Ints:
        """Grow a set from the most promising item, then give each member a chance to be replaced."""
        posterior, length, fade = self.belief.posterior, self.length, self._fade
        gains, links = np.zeros((2, len(priority)))
        gain = link = 0.0
        picked: list[int] = []
        taken = np.zeros(len(priority), np.int64)
        if self.groups_apart:
            groups = np.where(self.joined[menu.items], 0, self._groups[menu.items])
        for step in range(length * (1 + PASSES * (length < len(priority)))):
            if step >= length:
                item = picked.pop(0)
                gains -= menu.gains[item] * fade[item]
                links -= menu.links[item]
                gain, link, taken[item] = gain - gains[item] * fade[item], link - links[item], 0
            held, rank = len(picked), priority - taken
            if not held:
                value = self._promise * fade**2
            else:
                value = gain + gains * fade
                if length > 2 and WORTH:
                    rivals = (link + links) * (
                        8 * posterior.scatter * (length - 1) / held / (held + 1)
                    )
                    value = value * posterior.pair_worth(rivals)
            if self.groups_apart:
                present = groups[picked]
                wanted = (
                    groups != 0
                    if not held
                    else groups == 0
                    if present.all()
                    else ~np.isin(groups, present)
                )
                rank = rank + joining * wanted
            item = int(np.where(rank == rank.max(), value, -np.inf).argmax())
            gain, link, taken[item] = (
                gain + gains[item] * fade[item],
                link + links[item],
                8 * _URGENT,
            )
            gains += menu.gains[item] * fade[item]
            links += menu.links[item]
            picked.append(item)
        return np.array(picked)
