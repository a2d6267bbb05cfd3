"""Tiny models with random weights, saved as their makers publish the real ones."""

import json

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{% for block in message.content %}"
    "{% if block.type == 'text' %}{{ block.text }}{% elif block.type == 'image' %}PICTURE"
    "{% else %}<audio>{% endif %}{% endfor %}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
LAYERS = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
TEXT = LAYERS | {"vocab_size": 280, "num_key_value_heads": 1, "head_dim": 8, "initializer_range": 0.3}


def _tokenizer(folder, special, picture, **named):
    """Of bytes, after the end of a turn as 0, the start as 1, and `special` from 2."""
    tokens = ["<|im_end|>", "<|im_start|>", *special]
    vocabulary = {token: n for n, token in enumerate(tokens + sorted(pre_tokenizers.ByteLevel.alphabet()))}
    core = Tokenizer(models.BPE(vocabulary, []))
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    core.add_special_tokens(tokens)
    ends = {"eos_token": tokens[0], "pad_token": tokens[0]}
    transformers.PreTrainedTokenizerFast(tokenizer_object=core, **ends, **named).save_pretrained(folder)
    (folder / "chat_template.jinja").write_text(TEMPLATE.replace("PICTURE", picture))


def _save(config, folder):
    torch.manual_seed(0)
    network = transformers.AutoModelForImageTextToText.from_config(config)
    network.generation_config.update(eos_token_id=0, pad_token_id=0)
    network.save_pretrained(folder)


def write_qwen(folder):
    rope = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 1, 1], "mrope_interleaved": True}
    vision = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": 16}
    config = transformers.Qwen3VLConfig(
        text_config=TEXT | {"rope_parameters": rope},
        vision_config=vision | {"num_position_embeddings": 16, "deepstack_visual_indexes": [0]},
        vision_start_token_id=2,
        image_token_id=3,
        vision_end_token_id=4,
        video_token_id=5,
    )
    _save(config, folder)
    special = ["<|vision_start|>", "<|image_pad|>", "<|vision_end|>", "<|video_pad|>"]
    _tokenizer(folder, special, "".join(special[:3]))
    pictures = {"size": {"longest_edge": 16777216, "shortest_edge": 1024}, "patch_size": 16, "merge_size": 2}
    pictures |= {"temporal_patch_size": 2, "processor_class": "Qwen3VLProcessor"}
    for name, kind in (
        ("preprocessor_config", {"image_processor_type": "Qwen2VLImageProcessorFast"}),
        ("video_preprocessor_config", {"video_processor_type": "Qwen3VLVideoProcessor"}),
    ):
        (folder / f"{name}.json").write_text(json.dumps(pictures | kind))
    return folder


def write_gemma(folder):
    """Gemma 4, which also hears."""
    names = ["image_token", "boi_token", "eoi_token", "audio_token", "boa_token", "eoa_token"]
    special = [f"<{name.removesuffix('_token')}>" for name in names]
    text = {"vocab_size_per_layer_input": 280, "hidden_size_per_layer_input": 4, "global_head_dim": 8}
    config = transformers.Gemma4Config(
        text_config=TEXT | text | {"layer_types": ["full_attention"]},
        vision_config=LAYERS | {"num_key_value_heads": 2, "head_dim": 8, "position_embedding_size": 64},
        audio_config=LAYERS | {"subsampling_conv_channels": [128, 4], "output_proj_dims": 16},
        image_token_id=2,
        audio_token_id=5,
        video_token_id=279,
    )
    _save(config, folder)
    _tokenizer(folder, special, "<image>", extra_special_tokens=dict(zip(names, special, strict=True)))
    parts = {
        "processor_class": "Gemma4Processor",
        "image_processor": {"image_processor_type": "Gemma4ImageProcessor", "max_soft_tokens": 70},
        "feature_extractor": {"feature_extractor_type": "Gemma4AudioFeatureExtractor"},
        "video_processor": {"video_processor_type": "Gemma4VideoProcessor"},
    }
    (folder / "processor_config.json").write_text(json.dumps(parts))
    return folder
