"""Timing for the benchmarks, which compare contenders within one run."""

import timeit


def best_of(contenders, rounds=7):
    """Seconds per call of each. Rounds interleave, so a busy spell hits all alike."""
    timers = {name: timeit.Timer(call) for name, call in contenders.items()}
    calls = {name: max(1, timer.autorange()[0] // 4) for name, timer in timers.items()}
    runs = [
        {name: timer.timeit(calls[name]) / calls[name] for name, timer in timers.items()}
        for _ in range(rounds)
    ]
    return {name: min(run[name] for run in runs) for name in timers}


def shown(seconds):
    unit, scale = next(
        each for each in [("s", 1), ("ms", 1e3), ("µs", 1e6), ("ns", 1e9)] if seconds * each[1] >= 1
    )
    return f"{seconds * scale:.3g} {unit}"


def print_row(*cells):
    print(f"| {' | '.join(cells)} |")
