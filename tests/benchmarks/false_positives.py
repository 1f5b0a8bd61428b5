"""How often the paired test tells two equal models apart: python -m tests.benchmarks.false_positives"""

from tests.reporting.equal_models import answering, describing, false_positive_rate, generating

TRIALS = 1_000
NEAR = (0.03, 0.07)


def main():
    print(f"{'metric':10}{'items':>6}{'false positives':>17}   ({TRIALS:,} pairs each; chance moves a rate 1.4 points)")
    rates = []
    for simulate, count, metric in (
        (answering, 60, "accuracy"),
        (answering, 140, "accuracy"),
        (describing, 100, "f1"),
        (generating, 128, "cam_mc"),
    ):
        rates.append(false_positive_rate(simulate, count, metric, TRIALS))
        print(f"{metric:10}{count:6}{rates[-1]:17.1%}", flush=True)
    holds = all(NEAR[0] <= rate <= NEAR[1] for rate in rates)
    print(f"Every rate within {NEAR[0]:.1%} to {NEAR[1]:.1%}: {'holds' if holds else 'FAILS'}")
    return 0 if holds else 1


if __name__ == "__main__":
    raise SystemExit(main())
