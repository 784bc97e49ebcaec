import statistics
import time


def median_seconds(contenders, rounds):
    """The contenders take turns, after a warm-up round, so that they share the machine's moods."""
    times = {name: [] for name in contenders}
    for _ in range(rounds + 1):
        for name, work in contenders.items():
            began = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - began)
    return {name: statistics.median(values[1:]) for name, values in times.items()}
