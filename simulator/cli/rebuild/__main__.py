"""Makes the bundled digits and models again: python -m simulator.cli.rebuild [--mnist FOLDER]."""

import argparse
from pathlib import Path

from threadpoolctl import threadpool_limits

from simulator.cli.rebuild.bundled_digits import rebuild_digits
from simulator.cli.rebuild.bundled_models import GANS, MODELS, rebuild_model


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m simulator.cli.rebuild", description=__doc__)
    parser.add_argument("--mnist", type=Path, metavar="FOLDER", help="the four IDX files of MNIST")
    parser.add_argument("--only", nargs="*", choices=MODELS, default=list(MODELS), metavar="MODEL")
    options = parser.parse_args()
    if options.mnist:
        rebuild_digits(options.mnist)
    with threadpool_limits(1, user_api="blas"):
        for name in options.only:
            if name in GANS and not options.mnist:
                print(f"{name} is left as it is: it learns all of MNIST, so it needs --mnist.")
            else:
                rebuild_model(name, options.mnist)


if __name__ == "__main__":
    main()
