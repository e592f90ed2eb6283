"""Download a Llama-architecture chat model and write it as one GGUF file, with the weights unchanged.

Usage: fetch_model.py REPOSITORY REVISION OUTPUT

conda-forge's llama.cpp comes without its converter.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (registers bfloat16 with numpy)
import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]


def main(repository: str, revision: str, output: str) -> None:
    directory = Path(snapshot_download(repository, revision=revision, allow_patterns=FILES))
    config = json.loads((directory / "config.json").read_text())
    partial = Path(f"{output}.partial")
    writer = gguf.GGUFWriter(partial, "llama")
    add_shape(writer, config)
    add_vocabulary(writer, directory)
    add_weights(writer, directory, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.rename(output)


def add_shape(writer: gguf.GGUFWriter, config: dict[str, int]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_vocabulary(writer: gguf.GGUFWriter, directory: Path) -> None:
    tokenizer = json.loads((directory / "tokenizer.json").read_text("utf-8"))
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(directory, load_merges=True).add_to_gguf(writer)


def add_weights(writer: gguf.GGUFWriter, directory: Path, config: dict[str, int]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, stored in sorted(load_file(directory / "model.safetensors").items()):
        weights = stored.astype(np.float32)
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # Transformers rotates the two halves of a head against each other; llama.cpp rotates neighbours.
            weights = weights.reshape(-1, 2, head_size // 2, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        writer.add_tensor(f"{names.get_name(name.removesuffix('.weight'))}.weight", weights)


if __name__ == "__main__":
    main(*sys.argv[1:])
