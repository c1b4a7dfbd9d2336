"""GPT-2's decoding in numpy: the weights, the reference and the peer of `cpu-bench decode`.

Each line on standard input is a request, which is answered in binary with an array of floats:
its length as eight bytes, and then its values.

    array NAME    one of the model's arrays
    time CASE     the CPU seconds of one run
    result CASE   what that case computes
"""

import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]

LAYERS, WIDTH, HEADS, WORDS, TOKENS, ROWS = 12, 768, 12, 50257, 512, 1024
MATRICES = {"qkv": (3, 1), "mix": (1, 1), "up": (4, 1), "down": (1, 4)}


def make_arrays() -> dict[str, Array]:
    """Every number is exact as a half too, so that one reference serves all the products."""
    rng = np.random.default_rng(1)

    def noise(scale: float, *shape: int) -> Array:
        return rng.integers(-128, 128, shape, np.int8) * np.float32(scale / 128)

    arrays = {"x": noise(1, WIDTH), "rows": noise(4, ROWS, WIDTH), "qkv": noise(2, 3 * WIDTH)}
    arrays |= {"words": noise(1 / 16, WORDS, WIDTH), "norm": noise(1, 2, WIDTH)}
    for layer in range(LAYERS):
        for name, (rows, columns) in MATRICES.items():
            arrays[f"{name}.{layer}"] = noise(1 / 16, rows * WIDTH, columns * WIDTH)
            arrays[f"{name}_bias.{layer}"] = noise(1 / 16, rows * WIDTH)
        for name in ("norm1", "norm2"):
            arrays[f"{name}.{layer}"] = noise(1, 2, WIDTH)
        for name in ("keys", "values"):
            arrays[f"{name}.{layer}"] = noise(1, HEADS, TOKENS, WIDTH // HEADS)
    return arrays


ARRAYS = make_arrays()


def layer_norm(x: Array, affine: Array) -> Array:
    x = x - x.mean(-1, keepdims=True)
    x *= 1 / np.sqrt((x * x).mean(-1, keepdims=True) + np.float32(1e-5))
    x *= affine[0]
    x += affine[1]
    return x


def softmax(x: Array) -> Array:
    x = x - x.max(-1, keepdims=True)
    np.exp(x, out=x)
    x *= 1 / x.sum(-1, keepdims=True)
    return x


def attention(qkv: Array, layer: int) -> Array:
    keys, values = ARRAYS[f"keys.{layer}"], ARRAYS[f"values.{layer}"]
    query, keys[:, -1], values[:, -1] = qkv.reshape(3, HEADS, -1)
    weights = softmax((keys @ query[:, :, None])[:, :, 0] / 8)
    return (weights[:, None] @ values).ravel()


def step() -> Array:
    def linear(name: str, x: Array) -> Array:
        return ARRAYS[f"{name}.{layer}"] @ x + ARRAYS[f"{name}_bias.{layer}"]

    x = ARRAYS["x"]
    for layer in range(LAYERS):
        qkv = linear("qkv", layer_norm(x, ARRAYS[f"norm1.{layer}"]))
        x = x + linear("mix", attention(qkv, layer))
        h = linear("up", layer_norm(x, ARRAYS[f"norm2.{layer}"]))
        x = x + linear("down", 0.5 * h * (1 + np.tanh(0.7978845608 * (h + 0.044715 * h * h * h))))
    return softmax(ARRAYS["words"] @ layer_norm(x, ARRAYS["norm"]))


CASES: dict[str, Callable[[], Array]] = {
    "step": step,
    "layer_norm": lambda: layer_norm(ARRAYS["rows"], ARRAYS["norm"]),
    "softmax": lambda: softmax(ARRAYS["rows"]),
    "attention": lambda: [attention(ARRAYS["qkv"], layer) for layer in range(LAYERS)][-1],
}


def seconds(name: str) -> Array:
    start = time.process_time()
    CASES[name]()
    return np.array([time.process_time() - start], np.float32)


def main() -> None:
    answers: dict[str, Callable[[str], Array]] = {
        "array": ARRAYS.__getitem__,
        "time": seconds,
        "result": lambda name: CASES[name](),
    }
    for line in sys.stdin:
        request, name = line.split()
        answer = answers[request](name)
        sys.stdout.buffer.write(answer.size.to_bytes(8, sys.byteorder))
        sys.stdout.buffer.write(answer.data)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
