"""Tiny random models of each family, built with no download."""

from functools import partial

import torch
import transformers as tf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

TEXT = {
    "vocab_size": 300,
    "hidden_size": 64,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 16,
}
VISION = {
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "image_size": 32,
    "patch_size": 8,
}


def tokenizer(**named):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({letter: at for at, letter in enumerate(alphabet)}, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    return tf.PreTrainedTokenizerFast(
        tokenizer_object=core,
        bos_token="<s>",
        eos_token="</s>",
        pad_token="<pad>",
        extra_special_tokens=named,
    )


def template(picture, video=""):
    return (
        "<s>{% for m in messages %}{{ m.role }}: {% for p in m.content %}"
        "{% if p.type == 'image' %}"
        + picture
        + "{% elif p.type == 'video' %}"
        + video
        + "{% else %}{{ p.text }}{% endif %}"
        "{% endfor %}\n{% endfor %}assistant:"
    )


def llava():
    words = tokenizer(image_token="<image>")
    images = tf.CLIPImageProcessor(
        size={"shortest_edge": 32}, crop_size={"height": 32, "width": 32}
    )
    processor = tf.LlavaProcessor(
        images,
        words,
        patch_size=8,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template=template("<image>"),
    )
    config = tf.LlavaConfig(
        vision_config=tf.CLIPVisionConfig(**VISION),
        text_config=tf.LlamaConfig(**TEXT),
        image_token_index=words.image_token_id,
    )
    return tf.LlavaForConditionalGeneration(config), processor


def qwen(generation="2.5"):
    words = tokenizer(
        image_token="<|image_pad|>",
        video_token="<|video_pad|>",
        start_token="<|vision_start|>",
        end_token="<|vision_end|>",
    )
    is_third = generation == "3"
    name = {"2": "Qwen2VL", "2.5": "Qwen2_5_VL", "3": "Qwen3VL"}[generation]
    processor = getattr(tf, f"{name}Processor")(
        tf.Qwen2VLImageProcessor(patch_size=16 if is_third else 14),
        words,
        (tf.Qwen3VLVideoProcessor if is_third else tf.Qwen2VLVideoProcessor)(),
        chat_template=template(
            *(f"<|vision_start|><|{k}_pad|><|vision_end|>" for k in ("image", "video"))
        ),
    )
    rope = {"rope_type": "default", "rope_theta": 10000.0, "mrope_section": [2, 3, 3]}
    vision = {"depth": 2, "hidden_size": 16, "intermediate_size": 32, "num_heads": 2}
    own = {
        "2": {"embed_dim": 16, "hidden_size": 64},
        "2.5": {"out_hidden_size": 64, "fullatt_block_indexes": [1]},
        "3": {
            "out_hidden_size": 64,
            "deepstack_visual_indexes": [0],
            "num_position_embeddings": 16,
        },
    }
    config = getattr(tf, f"{name}Config")(
        text_config=TEXT | {"rope_parameters": rope},
        vision_config=vision | own[generation],
        image_token_id=words.image_token_id,
        video_token_id=words.video_token_id,
        vision_start_token_id=words.start_token_id,
        vision_end_token_id=words.end_token_id,
    )
    return getattr(tf, f"{name}ForConditionalGeneration")(config), processor


def gemma():
    words = tokenizer(image_token="<soft>", boi_token="<boi>", eoi_token="<eoi>")
    images = tf.Gemma3ImageProcessor(size={"height": 32, "width": 32})
    processor = tf.Gemma3Processor(
        images, words, chat_template=template("<boi>"), image_seq_length=4
    )
    config = tf.Gemma3Config(
        # A window shorter than the prompt, in one layer of the two.
        text_config=TEXT
        | {"sliding_window": 14, "layer_types": ["sliding_attention", "full_attention"]},
        vision_config=VISION,
        mm_tokens_per_image=4,
        image_token_index=words.image_token_id,
        boi_token_index=words.boi_token_id,
        eoi_token_index=words.eoi_token_id,
        tie_word_embeddings=False,
    )
    return tf.Gemma3ForConditionalGeneration(config), processor


def internvl():
    words = tokenizer(
        start_image_token="<img>",
        end_image_token="</img>",
        context_image_token="<IMG_CONTEXT>",
        video_token="<video>",
    )
    size = {"height": 32, "width": 32}
    processor = tf.InternVLProcessor(
        tf.GotOcr2ImageProcessor(size=size, max_patches=3),
        words,
        tf.InternVLVideoProcessor(size=size),
        image_seq_length=4,
        chat_template=template("<IMG_CONTEXT>", "<video>"),
    )
    config = tf.InternVLConfig(
        vision_config=VISION,
        text_config=TEXT,
        image_token_id=words.context_image_token_id,
        image_seq_length=4,
        tie_word_embeddings=False,
    )
    return tf.InternVLForConditionalGeneration(config), processor


def mllama():
    words = tokenizer(image_token="<|image|>")
    images = tf.MllamaImageProcessor(size={"height": 32, "width": 32})
    processor = tf.MllamaProcessor(images, words, chat_template=template("<|image|>"))
    ends = {"bos_token_id": words.bos_token_id, "pad_token_id": words.pad_token_id}
    vision = {"num_global_layers": 1, "intermediate_layers_indices": [0], "vision_output_dim": 32}
    config = tf.MllamaConfig(
        vision_config=VISION | vision,
        text_config=TEXT | ends | {"num_hidden_layers": 3, "cross_attention_layers": [1]},
        image_token_index=words.image_token_id,
    )
    network = tf.MllamaForConditionalGeneration(config)
    for name, weights in network.named_parameters():
        if name.endswith("gate"):  # they start at zero, which is blind
            torch.nn.init.ones_(weights)
    return network, processor


FAMILIES = {
    "llava": llava,
    "qwen2": partial(qwen, "2"),
    "qwen": qwen,
    "qwen3": partial(qwen, "3"),
    "gemma": gemma,
    "internvl": internvl,
    "mllama": mllama,
}


def save_tiny_model(family, folder, seed=0):
    network, processor = FAMILIES[family]()
    torch.manual_seed(seed)
    # Large weights make every input matter. Gemma's projection starts at zero, which is blind.
    for weights in network.parameters():
        if weights.dim() > 1:
            torch.nn.init.normal_(weights, std=0.3)
    network.generation_config = tf.GenerationConfig(do_sample=True, repetition_penalty=3.0)
    network.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def save_tiny_pipeline(folder):
    import diffusers

    blocks = {"block_out_channels": (8, 16), "norm_num_groups": 4, "layers_per_block": 1}
    unet = diffusers.UNet2DConditionModel(
        sample_size=16,
        cross_attention_dim=64,
        attention_head_dim=2,
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        **blocks,
    )
    coder = diffusers.AutoencoderKL(
        down_block_types=("DownEncoderBlock2D",) * 2,
        up_block_types=("UpDecoderBlock2D",) * 2,
        **blocks,
    )
    words = tokenizer()
    words.model_max_length = 77
    text = tf.CLIPTextModel(tf.CLIPTextConfig(**TEXT, bos_token_id=256, eos_token_id=257))
    scheduler = diffusers.DDIMScheduler(clip_sample=False, steps_offset=1)
    pipeline = diffusers.StableDiffusionPipeline(
        coder, text, words, unet, scheduler, None, None, requires_safety_checker=False
    )
    pipeline.save_pretrained(folder)
    return folder
