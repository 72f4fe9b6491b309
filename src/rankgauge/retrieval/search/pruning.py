"""The exact top k, without scoring most documents.

Documents are visited a window at a time. Rare terms are added up from their postings. Common terms
have a byte for each posting that bounds its impact, and the most common have one for each
document, so that vector instructions can add them. Only a document whose bound beats the k-th best
score so far gets its exact score. That threshold comes from a histogram, which also does most of
the sorting.
"""

from typing import Any

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.jit import kernel
from rankgauge.retrieval.search.workspace import Collection, Pool, Terms, Window

FIRST_WINDOW, WINDOW = 256, 16384
MOST_BUCKETS, CROWDED = 4096, 32
#: A count's byte holds this when the count itself must be looked up.
FULL = 255
# numba compiles a callee again for each literal argument, unless the literal is given a type.
_ZERO: Any = np.int64(0)
_ONE: Any = np.int64(1)

# These kernels allocate nothing, and counting references would cost more than a window's work.
bare_kernel = kernel(_nrt=False)
inner_kernel = kernel(_nrt=False, no_cpython_wrapper=True)


@bare_kernel
def fill_row(data: Collection, row: int, start: int, end: int) -> None:
    """Work out all that is kept of the common term that has these postings."""
    peak = 0.0
    for at in range(start, end):
        count, document = data.counts[at], data.documents[at]
        impact = count / (data.saturation * count + data.divisors[document])
        peak = impact if impact > peak else peak
    for at in range(start, end):
        count, document = data.counts[at], data.documents[at]
        impact = count / (data.saturation * count + data.divisors[document])
        data.row_counts[row, document] = count if count < FULL else FULL
        bound = int(np.ceil(impact / peak * 255))
        if row < len(data.row_bounds):
            data.row_bounds[row, document] = bound
        else:
            data.posting_bounds[at] = bound
    data.peaks[row] = peak


@inner_kernel
def _seek(documents: Ints, low: int, high: int, document: int) -> int:
    """The first of these postings that is not before the document."""
    while low < high:
        middle = (low + high) >> 1
        if documents[middle] < document:
            low = middle + 1
        else:
            high = middle
    return low


@inner_kernel
def _weigh_rare(data: Collection, terms: Terms, first: int, last: int, gains: Floats) -> None:
    """What each posting of these terms adds to a score. In one go, the cache misses overlap."""
    written = 0
    for term in range(first, last):
        start, weight = terms.starts[term], terms.weights[term]
        for step in range(terms.ends[term] - start):
            count = data.counts[np.uint64(start + step)]
            divisor = data.divisors[np.uint32(data.documents[np.uint64(start + step)])]
            gains[np.uint64(written + step)] = weight * (
                count / (data.saturation * count + divisor)
            )
        written += terms.ends[term] - start


@inner_kernel
def _add_rare(
    data: Collection, terms: Terms, first: int, last: int, window: Window, start: int, stop: int
) -> tuple[int, int]:
    """Returns how many candidates these terms have in the window, and their next document."""
    listed, written, following = 0, 0, len(data.divisors)
    for term in range(first, last):
        at, end = terms.cursors[term], terms.ends[term]
        written += end - terms.starts[term]
        while at < end:
            document = np.uint32(data.documents[np.uint64(at)])
            if document >= stop:
                following = int(document) if document < following else following
                break
            local = (document - start) & (WINDOW - 1)
            window.scores[local] += window.gains[np.uint64(written - end + at)]
            window.candidates[np.uint64(listed)] = local
            listed += 1 - window.flags[local]
            window.flags[local] = 1
            at += 1
        terms.cursors[term] = at
    return listed, following


@kernel(_nrt=False, no_cpython_wrapper=True, fastmath={"contract"})
def _bound_by_rows(
    row_bounds: Ints, terms: Terms, first: int, last: int, bounds: Any, start: int, stop: int
) -> None:
    """Each document's bound for these terms together: above 0 exactly if it holds one."""
    for local in range(stop - start if first == last else 0):
        bounds[local] = 0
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
def _bound_by_postings(
    data: Collection, terms: Terms, first: int, last: int, bounds: Any, start: int, stop: int
) -> None:
    """Add these terms to the bounds."""
    for term in range(first, last):
        at, end, unit = terms.cursors[term], terms.ends[term], terms.units[term]
        if at < end and data.documents[at] < start:
            at = _seek(data.documents, at, end, start)
        while at < end and data.documents[np.uint64(at)] < stop:
            local = (data.documents[np.uint64(at)] - start) & (WINDOW - 1)
            bounds[local] += np.float32(data.posting_bounds[np.uint64(at)]) * unit
            at += 1
        terms.cursors[term] = at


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
                at = _seek(data.documents, terms.starts[term], terms.ends[term], start + local)
                count = data.counts[at]
            divisor = data.saturation * count + data.divisors[document] + (count == 0)
            window.scores[local] += weight * (count / divisor)


@inner_kernel
def _insert(documents: Ints, scores: Floats, begin: int, end: int, gap: int) -> None:
    """One pass of Shell's sort: by falling score, then by rising document."""
    for at in range(begin + gap, end):
        document, score, to = documents[np.uint64(at)], scores[np.uint64(at)], at
        while to - gap >= begin:
            other = np.uint64(to - gap)
            if (scores[other] > score) | (scores[other] == score) & (documents[other] < document):
                break
            documents[np.uint64(to)], scores[np.uint64(to)] = documents[other], scores[other]
            to -= gap
        documents[np.uint64(to)], scores[np.uint64(to)] = document, score


@inner_kernel
def _sort_pool(pool: Pool, pooled: int, floor: int, top: int) -> None:
    """Sort the buckets from `floor` to `top`: by counting, then within them."""
    sizes, total, largest = pool.sizes, 0, 0
    for bucket in range(top, floor - 1, -1):
        size: Any = np.int64(sizes[np.uint64(bucket)])
        sizes[np.uint64(bucket)] = total
        total += size
        largest = size if size > largest else largest
    for entry in range(pooled):
        if pool.buckets[entry] >= floor:
            to = sizes[pool.buckets[entry]]
            pool.best_documents[to], pool.best_scores[to] = (
                pool.documents[entry],
                pool.scores[entry],
            )
            sizes[pool.buckets[entry]] = to + 1
    begin = _ZERO
    for bucket in range(top, floor - 1 if largest > CROWDED else top, -1):
        end: Any = np.int64(sizes[bucket])
        gap = (end - begin) * (end - begin > CROWDED) * 3 // 10 | 1
        while gap > 1:
            _insert(pool.best_documents, pool.best_scores, begin, end, gap)
            gap = gap * 3 // 10 | 1
        begin = end
    _insert(pool.best_documents, pool.best_scores, _ZERO, total, _ONE)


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
    """Returns how many documents were found. The pool's best start with them.

    A bold search expects good documents to be spread evenly, and raises its threshold early. If
    that leaves too few, it returns -1.
    """
    split, dense, ceiling, lowest, highest = last, last, 0.0, 0.0, 0.0
    for term in range(last - 1, first - 1, -1):
        weight, terms.cursors[term] = terms.weights[term], terms.starts[term]
        lowest, highest = (lowest, highest + weight) if weight > 0 else (lowest + weight, highest)
        if terms.rows[term] >= 0 and split == term + 1:
            split = term
            dense -= dense == term + 1 and terms.rows[term] < len(data.row_bounds)
            most = weight * data.peaks[terms.rows[term]] if weight > 1e-20 else 1e-20
            ceiling += most
            # The margin is more than single precision can lose.
            terms.units[term] = most / 255 * (1 + 2e-7 * (last - first + 8))
    # Without saturation a score is a cosine or a share. A wrong range would only cost time.
    extent = highest - lowest if data.saturation and highest > lowest else 1.0
    buckets = 384 + 4 * depth if 384 + 4 * depth < MOST_BUCKETS else MOST_BUCKETS
    size, scale, threshold = len(data.divisors), buckets / extent, -np.inf
    pooled = above = top = start = _ZERO
    floor = bottom = buckets
    _weigh_rare(data, terms, first, split, window.gains)
    while start < size:
        stop = start + (start + FIRST_WINDOW if start + FIRST_WINDOW < WINDOW else WINDOW)
        stop = stop if stop < size else size
        needed = threshold - 1e-9 * extent
        touched, following = _add_rare(data, terms, first, split, window, start, stop)
        common_suffice = split < last and ceiling > needed
        bounded = common_suffice or (split < last and touched > 64)
        if bounded:
            _bound_by_rows(data.row_bounds, terms, dense, last, window.bounds, start, stop)
            _bound_by_postings(data, terms, split, dense, window.bounds, start, stop)
        listed = _ZERO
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
                top = bucket if bucket > top else top
                bottom = bucket if bucket < bottom else bottom
                pooled += 1
                above += 1
        # A later document loses a tie, so between windows the threshold may equal a pooled score.
        floor = bottom if threshold == -np.inf else floor
        expected = depth * stop / size
        wanted = int(1.2 * expected + 3 * np.sqrt(expected) + 4)
        wanted = wanted if bold and split < last and wanted < depth else depth
        if above >= wanted:
            while above - pool.sizes[floor] >= wanted:
                above -= pool.sizes[floor]
                floor += 1
            threshold = pool.lows[floor]
        start = stop if common_suffice else following
    _sort_pool(pool, pooled, floor, top)
    for bucket in range(bottom, top + 1):
        pool.sizes[np.uint64(bucket)], pool.lows[np.uint64(bucket)] = 0, np.inf
    if above < depth and threshold > -np.inf:
        return -1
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
            documents[written] = pool.best_documents[place]
            scores[written] = pool.best_scores[place]
            written += 1
