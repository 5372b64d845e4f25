"""Writes a tiny llama with random weights. Its text is noise, but the work of serving is real."""

import sys

import gguf
import numpy as np

LAYERS = 2
WIDTH, HEAD_WIDTH = 256, 64

SPECIAL = ["<unk>", "<s>", "</s>"]
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
LETTERS = ["\u2581", *map(chr, range(33, 127))]
TOKENS = SPECIAL + BYTES + LETTERS

random = np.random.default_rng(0)


def weights(rows, columns, scale=0.02):
    return random.normal(0, scale, (rows, columns)).astype(np.float32)


def describe(model):
    model.add_context_length(4096)
    model.add_block_count(LAYERS)
    model.add_embedding_length(WIDTH)
    model.add_feed_forward_length(4 * WIDTH)
    model.add_head_count(WIDTH // HEAD_WIDTH)
    model.add_layer_norm_rms_eps(1e-5)
    model.add_file_type(gguf.LlamaFileType.ALL_F32)
    model.add_tokenizer_model("llama")
    model.add_token_list(TOKENS)
    kind = gguf.TokenType
    special = [kind.UNKNOWN, kind.CONTROL, kind.CONTROL]
    model.add_token_types(special + [kind.BYTE] * len(BYTES) + [kind.NORMAL] * len(LETTERS))


def tensors():
    ones, output = np.ones(WIDTH, np.float32), weights(len(TOKENS), WIDTH, 0.5)
    output[: -len(LETTERS)] = 0  # it says only letters, so every answer is valid text
    yield from {"output": output, "output_norm": ones}.items()
    yield "token_embd", weights(len(TOKENS), WIDTH, 1)
    for layer in range(LAYERS):
        for name in ("attn_norm", "ffn_norm"):
            yield f"blk.{layer}.{name}", ones
        for name in ("attn_q", "attn_k", "attn_v", "attn_output"):
            yield f"blk.{layer}.{name}", weights(WIDTH, WIDTH)
        for name in ("ffn_gate", "ffn_up"):
            yield f"blk.{layer}.{name}", weights(4 * WIDTH, WIDTH)
        yield f"blk.{layer}.ffn_down", weights(WIDTH, 4 * WIDTH)


model = gguf.GGUFWriter(sys.argv[1], "llama")
describe(model)
for name, tensor in tensors():
    model.add_tensor(f"{name}.weight", tensor)
model.write_header_to_file()
model.write_kv_data_to_file()
model.write_tensors_to_file()
model.close()
