"""Embeds sentences with an ONNX model: embedding_worker.py MODEL [--fetch].

MODEL is a folder, or a name on the model hub. The worker talks on descriptor 3, in lines of JSON. It says
{"ready": true} or {"error": ...}, perhaps after a {"notice": ...}, and then answers each list of texts with a
list of vectors. With --fetch it only downloads the model and tries it.
"""

import json
import os
import socket
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

WEIGHTS = ("onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
MOST_TOKENS = 256
MOST_THREADS = 4
HUB_PATIENCE_SECONDS = 8


def weights_in(folder: Path) -> Path | None:
    return next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)


def files_on_hub(name: str) -> list[str]:
    """Asks in a thread, since a network that drops packets can outlast the client's own time limits."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    found: list[str] = []
    failures: list[Exception] = []

    def ask() -> None:
        for file in (TOKENIZER, POOLING, *WEIGHTS):
            try:
                get_hf_file_metadata(hf_hub_url(name, file), timeout=HUB_PATIENCE_SECONDS)
                found.append(file)
            except Exception as failure:
                failures.append(failure)
            if not found or found[-1] in WEIGHTS:
                return

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(HUB_PATIENCE_SECONDS)
    if thread.is_alive():
        raise RuntimeError("the model hub does not answer")
    if not found:
        raise RuntimeError(f"the model hub did not give it ({describe(failures[0])})")
    if found[-1] not in WEIGHTS:
        raise RuntimeError(f"the model hub has no {WEIGHTS[0]} for it")
    return found


def folder_of(model: str, say: Callable[[str], None]) -> Path:
    if Path(model).is_absolute():
        return Path(model)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # The weights are downloaded last, so they show that the rest is there.
    cached = try_to_load_from_cache(model, TOKENIZER)
    if isinstance(cached, str) and weights_in(Path(cached).parent):
        return Path(cached).parent
    files = files_on_hub(model)
    say(f"Downloading the embedding model {model}")
    downloaded = [hf_hub_download(model, file) for file in files]
    return Path(downloaded[0]).parent


def open_tokenizer(file: Path) -> Any:
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(str(file))
    if hasattr(tokenizer, "compile"):  # from release 1, which Python 3.10 cannot have
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(MOST_TOKENS)
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    return tokenizer


class Model:
    def __init__(self, folder: Path) -> None:
        import onnxruntime

        weights = weights_in(folder)
        if weights is None or not (folder / TOKENIZER).is_file():
            raise RuntimeError(f"its folder needs {TOKENIZER}, and {' or '.join(WEIGHTS)}")
        self.tokenizer = open_tokenizer(folder / TOKENIZER)
        pooling = json.loads((folder / POOLING).read_bytes()) if (folder / POOLING).is_file() else {}
        self.takes_first_token = bool(pooling.get("pooling_mode_cls_token"))

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(len(os.sched_getaffinity(0)), MOST_THREADS)
        # An idle thread must not spin while a kernel is being timed.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    def embed(self, text: str) -> Any:
        """One text at a time, so that a vector does not depend on its neighbours' padding."""
        tokens = self.tokenizer.encode(text)
        offered = {
            "input_ids": [tokens.ids],
            "attention_mask": [tokens.attention_mask],
            "token_type_ids": [tokens.type_ids],
        }
        states = self.session.run(
            None, {each.name: offered[each.name] for each in self.session.get_inputs()}
        )[0][0]
        if states.ndim == 2:
            states = states[0] if self.takes_first_token else states.mean(axis=0)
        return states.tolist()


def describe(failure: Exception) -> str:
    if isinstance(failure, ModuleNotFoundError):
        return f"its Python has no {failure.name}; `evokernel setup` installs it"
    return (str(failure).strip() or type(failure).__name__).splitlines()[0][:300]


def serve(name: str) -> None:
    channel = socket.socket(fileno=3)

    def send(message: object) -> None:
        channel.sendall(json.dumps(message).encode() + b"\n")

    try:
        model = Model(folder_of(name, lambda text: send({"notice": text})))
        send({"ready": True})
        for line in channel.makefile("rb"):
            send({"vectors": [model.embed(text) for text in json.loads(line)]})
    except Exception as failure:
        send({"error": describe(failure)})


def fetch(name: str) -> None:
    try:
        Model(folder_of(name, lambda text: print("==>", text, file=sys.stderr))).embed("A trial.")
    except Exception as failure:
        sys.exit(f"{name}: {describe(failure)}")


if __name__ == "__main__":
    (fetch if "--fetch" in sys.argv[2:] else serve)(sys.argv[1])
