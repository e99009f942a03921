"""Prints the CPU seconds that one call of `pqboot.cost` takes on 10,000 sets of mixed schemes.

Usage: many_sets.py [OPTION=VALUE]...

It is a program of its own so that each call starts with the model's caches empty.
"""

import random
import sys
import time

import pqboot

COUNT = 10_000


def random_name(generator):
    pick, between = generator.choice, generator.randint
    n, lg_w, d = pick((16, 24, 32)), pick((1, 2, 4, 8)), between(1, 8)
    layers = f"n={n},h={d * between(3, 8)},d={d},lg_w={lg_w}"
    stateless = f"hash={pick(('sha2', 'shake'))},{layers},a={between(6, 20)},k={between(6, 35)}"
    stateful = f"hash={pick(('sha256', 'shake256'))}"
    heights = "+".join(str(between(4, 20)) for _ in range(between(2, 4)))
    return pick(
        [
            f"slh-dsa:{stateless}",
            f"sphincs+c:{stateless},zero_bits={between(0, 20)}",
            f"lms:{stateful},n={n},h={between(4, 25)},lg_w={lg_w}",
            f"hss:{stateful},n={n},h={heights},lg_w={lg_w}",
            f"xmss:{stateful},{layers}",
        ]
    )


if __name__ == "__main__":
    options = dict(word.split("=") for word in sys.argv[1:])
    generator = random.Random(0)
    names = [random_name(generator) for _ in range(COUNT)]
    pqboot.cost("SPHINCS+C:hash=sha2,n=16,h=4,d=1,a=4,k=4,lg_w=4", **options)  # It loads modules.
    start = time.process_time()
    pqboot.cost(names, **options)
    print(time.process_time() - start)
