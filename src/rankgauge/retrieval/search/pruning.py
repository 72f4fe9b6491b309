"""The exact top k, without scoring most documents.

Documents are visited a window at a time. Rare terms are added up from their postings. Common terms
have a byte for each document that bounds their impact, and those add up with vector instructions.
Only a document whose bound beats the k-th best score so far gets its exact score. That threshold
comes from a histogram of the scores, which also does most of the final sort.
"""

from typing import Any, NamedTuple

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.jit import kernel

FIRST_WINDOW, WINDOW = 256, 8192
MOST_BUCKETS = 4096
#: A count's byte holds this when the count itself must be looked up.
FULL = 255

# These kernels allocate nothing, and counting references would cost more than a window's work.
bare_kernel = kernel(_nrt=False)
inner_kernel = kernel(_nrt=False, no_cpython_wrapper=True)


class Collection(NamedTuple):
    documents: Ints
    counts: Ints
    saturation: float
    divisors: Floats
    #: For each common term: each document's count and bound, and the largest impact.
    row_counts: Ints
    row_bounds: Ints
    peaks: Floats


class Terms(NamedTuple):
    """The terms of all queries end to end, each query's rare ones before its common ones."""

    weights: Floats
    #: Where its postings start and end, and the next one to read.
    starts: Ints
    ends: Ints
    cursors: Ints
    #: What one step of a common term's bounds adds to a score, at most.
    units: Any
    #: The row of a common term, or -1.
    rows: Ints


class Window(NamedTuple):
    """Between windows, `scores` and `flags` are all zero."""

    scores: Floats
    bounds: Any
    flags: Ints
    eight_flags: Ints
    candidates: Ints

    @classmethod
    def empty(cls) -> "Window":
        flags, listed = np.zeros(WINDOW, np.uint8), np.empty(WINDOW + 8, np.uint16)
        return cls(np.zeros(WINDOW), np.zeros(WINDOW, np.float32), flags, flags.view("i8"), listed)


class Pool(NamedTuple):
    """The documents that beat the threshold when they were met, and their histogram."""

    documents: Ints
    scores: Floats
    buckets: Ints
    order: Ints
    sizes: Ints
    lows: Floats

    @classmethod
    def empty(cls, size: int) -> "Pool":
        documents, buckets, order = np.empty((3, size), np.uint32)
        sizes = np.empty(MOST_BUCKETS, np.uint32)
        return cls(documents, np.empty(size), buckets, order, sizes, np.empty(MOST_BUCKETS))


@bare_kernel
def spread(
    documents: Ints, counts: Ints, saturation: float, divisors: Floats, row: Ints, bounds: Ints
) -> float:
    """Fill one term's rows, with bounds in 255ths of its largest impact, and return that."""
    peak = 0.0
    for at in range(len(documents)):
        impact = counts[at] / (saturation * counts[at] + divisors[documents[at]])
        peak = impact if impact > peak else peak
    for at in range(len(documents)):
        impact = counts[at] / (saturation * counts[at] + divisors[documents[at]])
        bound = int(impact * (255 / peak)) + 1
        row[documents[at]] = counts[at] if counts[at] < FULL else FULL
        bounds[documents[at]] = bound if bound < 255 else 255
    return peak


@inner_kernel
def _add_rare(
    data: Collection, terms: Terms, first: int, last: int, window: Window, start: int, stop: int
) -> tuple[int, int]:
    """Returns how many candidates these terms have in the window, and their next document."""
    listed, following = 0, len(data.divisors)
    for term in range(first, last):
        at, end, weight = terms.cursors[term], terms.ends[term], terms.weights[term]
        while at < end:
            document, count = np.uint32(data.documents[np.uint64(at)]), data.counts[np.uint64(at)]
            if document >= stop:
                following = int(document) if document < following else following
                break
            local = (document - start) & (WINDOW - 1)
            impact = count / (data.saturation * count + data.divisors[document])
            window.scores[local] += weight * impact
            window.candidates[np.uint64(listed)] = local
            listed += 1 - window.flags[local]
            window.flags[local] = 1
            at += 1
        terms.cursors[term] = at
    return listed, following


@kernel(_nrt=False, no_cpython_wrapper=True, fastmath={"contract"})
def _bound_common(
    row_bounds: Ints, terms: Terms, first: int, last: int, bounds: Any, start: int, stop: int
) -> None:
    """Each document's bound for these terms together: above 0 exactly if it holds one."""
    # Four rows at a time keep more reads in flight. The last row fills up the last four.
    for a in range(first, last, 4):
        b = a + (a + 1 < last)
        c = b + (b + 1 < last)
        d = c + (c + 1 < last)
        row_a, row_b = row_bounds[terms.rows[a]], row_bounds[terms.rows[b]]
        row_c, row_d = row_bounds[terms.rows[c]], row_bounds[terms.rows[d]]
        unit_a, unit_b = terms.units[a], terms.units[b] * np.float32(b > a)
        unit_c, unit_d = terms.units[c] * np.float32(c > b), terms.units[d] * np.float32(d > c)
        carried = np.float32(a > first)
        for local in range(stop - start):
            at = np.uint64(start + local)
            two = np.float32(row_a[at]) * unit_a + np.float32(row_b[at]) * unit_b
            four = two + np.float32(row_c[at]) * unit_c + np.float32(row_d[at]) * unit_d
            bounds[local] = bounds[local] * carried + four


@inner_kernel
def _list_bounded(window: Window, listed: int, width: int, needed: float) -> int:
    """Add the documents whose bound is above what is needed to the candidates."""
    flags, bounds = window.flags, window.bounds
    limit = np.float32(needed if needed > 0 else 0.0)
    for local in range(width):
        flags[local] = bounds[local] > limit
    for block in range((width + 63) >> 6):
        flagged = 0
        for group in range(8):
            flagged |= window.eight_flags[np.uint64(8 * block + group)]
        for group in range(8 * block, 8 * block + 8 if flagged else 0):
            eight = window.eight_flags[np.uint64(group)]
            if eight:
                window.eight_flags[np.uint64(group)] = 0
                for byte in range(8):
                    window.candidates[np.uint64(listed)] = 8 * group + byte
                    listed += eight >> 8 * byte & 1
    return listed


@inner_kernel
def _add_common(
    data: Collection, terms: Terms, first: int, last: int, window: Window, start: int, listed: int
) -> None:
    for term in range(first, last):
        row, weight = data.row_counts[terms.rows[term]], terms.weights[term]
        for candidate in range(listed):
            local = window.candidates[candidate]
            document = np.uint32(start + local)
            count = np.int64(row[document])
            if count == FULL:
                low, high = terms.starts[term], terms.ends[term]
                while high - low > 1:
                    middle = (low + high) >> 1
                    low, high = (
                        (low, middle) if data.documents[middle] > document else (middle, high)
                    )
                count = data.counts[low]
            divisor = data.saturation * count + data.divisors[document] + (count == 0)
            window.scores[local] += weight * (count / divisor)


@inner_kernel
def _sort_pool(pool: Pool, pooled: int, floor: int, buckets: int) -> None:
    """Order the pool from the bucket `floor` up: by bucket, then within each by Shell's sort."""
    order, sizes, scores, documents = pool.order, pool.sizes, pool.scores, pool.documents
    total = 0
    for bucket in range(buckets - 1, floor - 1, -1):
        total, sizes[bucket] = total + sizes[bucket], total
    for entry in range(pooled):
        if pool.buckets[entry] >= floor:
            order[sizes[pool.buckets[entry]]] = entry
            sizes[pool.buckets[entry]] += 1
    end = 0
    while end < total:
        begin, end = end, np.int64(sizes[pool.buckets[order[end]]])
        gap = end - begin
        while gap > 1:
            gap = gap * 3 // 10 | 1 if gap > 12 else 1
            for at in range(begin + gap, end):
                entry, to = order[at], at
                while to - gap >= begin:
                    other = order[np.uint64(to - gap)]
                    if scores[other] > scores[entry] or (
                        scores[other] == scores[entry] and documents[other] < documents[entry]
                    ):
                        break
                    order[np.uint64(to)] = other
                    to -= gap
                order[np.uint64(to)] = entry


@inner_kernel
def _search_one(
    data: Collection,
    terms: Terms,
    first: int,
    last: int,
    depth: int,
    window: Window,
    pool: Pool,
    bold: bool,
) -> int:
    """Returns how many documents were found. `pool.order` starts with them.

    A bold search expects good documents to be spread evenly, and raises its threshold early. If
    that leaves too few, it returns -1.
    """
    split, ceiling, lowest, highest = last, 0.0, 0.0, 0.0
    for term in range(last - 1, first - 1, -1):
        weight, terms.cursors[term] = terms.weights[term], terms.starts[term]
        lowest, highest = (lowest, highest + weight) if weight > 0 else (lowest + weight, highest)
        if terms.rows[term] >= 0 and split == term + 1:
            split = term
            most = weight * data.peaks[terms.rows[term]] if weight > 1e-20 else 1e-20
            ceiling += most
            # The margin is more than single precision can lose.
            terms.units[term] = most / 255 * (1 + 2e-7 * (last - first + 8))
    # Without saturation a score is a cosine or a share. A wrong range would only cost time.
    extent = highest - lowest if data.saturation and highest > lowest else 1.0
    buckets = 256 + 16 * depth if 256 + 16 * depth < MOST_BUCKETS else MOST_BUCKETS
    for bucket in range(buckets):
        pool.sizes[bucket], pool.lows[bucket] = 0, np.inf
    size, scale, threshold = len(data.divisors), buckets / extent, -np.inf
    pooled = above = floor = start = 0
    while start < size:
        stop = start + (start + FIRST_WINDOW if start + FIRST_WINDOW < WINDOW else WINDOW)
        stop = stop if stop < size else size
        needed = threshold - 1e-9 * extent
        touched, following = _add_rare(data, terms, first, split, window, start, stop)
        common_suffice = split < last and ceiling > needed
        bounded = common_suffice or (split < last and touched > 64)
        if bounded:
            _bound_common(data.row_bounds, terms, split, last, window.bounds, start, stop)
        listed = 0
        for candidate in range(touched):
            local = window.candidates[candidate]
            kept = window.scores[local] + (window.bounds[local] if bounded else ceiling) > needed
            window.scores[local] *= kept
            window.flags[local] = window.bounds[local] = 0
            window.candidates[np.uint64(listed)] = local
            listed += kept
        if common_suffice:
            listed = _list_bounded(window, listed, stop - start, needed)
        _add_common(data, terms, split, last, window, start, listed)
        for candidate in range(listed):
            local = window.candidates[candidate]
            score, window.scores[local] = window.scores[local] + 0.0, 0.0
            if score > threshold:
                place = (score - lowest) * scale
                bucket = buckets - 1 if place >= buckets else int(place) if place > 0 else 0
                pool.documents[pooled], pool.scores[pooled] = start + local, score
                pool.buckets[pooled] = bucket
                pool.sizes[bucket] += 1
                pool.lows[bucket] = score if score < pool.lows[bucket] else pool.lows[bucket]
                pooled += 1
                above += 1
        # A later document loses a tie, so between windows the threshold may equal a pooled score.
        expected = depth * stop / size
        wanted = int(1.2 * expected + 3 * np.sqrt(expected) + 4)
        wanted = wanted if bold and split < last and wanted < depth else depth
        if above >= wanted:
            while above - pool.sizes[floor] >= wanted:
                above -= pool.sizes[floor]
                floor += 1
            threshold = pool.lows[floor]
        start = stop if common_suffice else following
    if above < depth and threshold > -np.inf:
        return -1
    _sort_pool(pool, pooled, floor, buckets)
    return depth if above > depth else above


@bare_kernel
def search(
    data: Collection,
    terms: Terms,
    offsets: Ints,
    depths: Ints,
    window: Window,
    pool: Pool,
    documents: Ints,
    scores: Floats,
) -> None:
    """Write the queries' results end to end, and over `depths` how many each has."""
    written = 0
    for query in range(len(depths)):
        first, last, depth = offsets[query], offsets[query + 1], depths[query]
        for attempt in range(2 if depth else 0):
            depths[query] = _search_one(data, terms, first, last, depth, window, pool, attempt == 0)
            if depths[query] >= 0:
                break
        for place in range(depths[query]):
            documents[written] = pool.documents[pool.order[place]]
            scores[written] = pool.scores[pool.order[place]]
            written += 1
