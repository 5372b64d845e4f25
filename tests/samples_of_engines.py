"""Files of load generators, trainers and device tools, as in `samples`, and their first results."""


def hey(count=1, answers="  [200]\t100 responses\n"):
    return count * (
        "\nSummary:\n  Total:\t2.0000 secs\n  Slowest:\t0.9000 secs\n  Fastest:\t0.1000 secs\n"
        "  Average:\t0.2500 secs\n  Requests/sec:\t50.0000\n\n"
        "Response time histogram:\n  0.100 [1]\t|\n  0.900 [99]\t|■■■■\n\n\n"
        "Latency distribution:\n  10% in 0.1500 secs\n  50% in 0.2000 secs\n"
        "  99% in 0.8000 secs\n\n"
        f"Status code distribution:\n{answers}\n\n"
    )


SAMPLES = {"hey": hey}
FIRST_RESULT = {"hey": ("serving request_throughput", 50, "req/s", "higher")}
