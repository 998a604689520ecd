"""Speech as Ogg Opus. It runs in a child process.

Piper's voices run on plain onnxruntime, with the espeak-ng program for the sounds of the words,
since the piper-tts package is under the GPL.
"""

import io
import json
import re
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import av
import numpy as np

_RATE = 24_000
_BREATH = 0.3
Samples = np.ndarray[Any, np.dtype[np.float32]]


def record(
    parts: Sequence[str | float | bytes], voice: Path | None, seconds: float, pace: float
) -> bytes:
    """Joins words, silences and recordings.

    The silences stretch to fill `seconds`, if it is given.
    """
    say = _piper(voice, pace) if voice else _mute

    def sound_of(part: str | float | bytes) -> Samples | float:
        if isinstance(part, str):
            return say(part)
        return _decoded(part) if isinstance(part, bytes) else part

    sounds = list(map(sound_of, parts))
    silence = sum(one for one in sounds if isinstance(one, float))
    spoken = sum(len(one) for one in sounds if not isinstance(one, float)) / _RATE
    stretch = max(seconds - spoken, 0) / silence if seconds and silence else 1
    data = io.BytesIO()
    with av.open(data, "w", "ogg") as file:
        stream: Any = file.add_stream(
            "libopus", _RATE, layout="mono", bit_rate=32_000, options={"compression_level": "3"}
        )
        for one in sounds:
            samples = (
                np.zeros(int(one * stretch * _RATE), np.float32) if isinstance(one, float) else one
            )
            for start in range(0, len(samples), _RATE * 10):
                file.mux(stream.encode(_frame(samples[start : start + _RATE * 10], _RATE)))
        file.mux(stream.encode(None))
    return data.getvalue()


def _piper(folder: Path, pace: float) -> Callable[[str], Samples]:
    import onnxruntime

    config = json.loads(next(folder.rglob("*.onnx.json")).read_bytes())
    model = onnxruntime.InferenceSession(
        next(folder.rglob("*.onnx")), providers=["CPUExecutionProvider"]
    )
    known = config["phoneme_id_map"]
    tuning = config["inference"]
    scales = np.array(
        [tuning["noise_scale"], tuning["length_scale"] * pace, tuning["noise_w"]], np.float32
    )

    def sentence(text: str) -> Samples:
        clauses = re.findall(r"(.+?)([,;:.!?]+(?:\s+|$)|$)", text)
        sounds = " ".join(
            _phonemes(words, config["espeak"]["voice"]) + mark[:1] for words, mark in clauses
        )
        ids = [
            n for sound in f"^{sounds}" if sound in known for n in (*known[sound], *known["_"])
        ] + known["$"]
        given = {"input": np.array([ids]), "input_lengths": np.array([len(ids)]), "scales": scales}
        audio = np.append(model.run(None, given)[0].ravel(), np.zeros(int(_BREATH * _RATE)))
        return _resampled([_frame(audio.astype(np.float32), config["audio"]["sample_rate"])])

    def say(text: str) -> Samples:
        sentences = re.split(r"(?<=[.!?])\s+|\n", text)
        return np.concatenate(
            [
                sentence(part)
                for one in sentences
                for part in re.findall(r"\S.{0,300}(?!\S)|\S{1,300}", one)
            ]
        )

    return say


def _phonemes(words: str, language: str) -> str:
    command = ["espeak-ng", "-q", "--ipa", "-b", "1", "-v", language, "--stdin"]
    done = subprocess.run(
        command, input=words.encode(errors="replace"), capture_output=True, check=True
    )
    return " ".join(re.sub(r"\([\w-]+\)", "", done.stdout.decode()).split())


def _mute(text: str) -> Samples:
    return np.zeros(0, np.float32)


def _decoded(data: bytes) -> Samples:
    with av.open(io.BytesIO(data), "r") as file:
        return _resampled(list(file.decode(audio=0)))


def _resampled(frames: list[av.AudioFrame]) -> Samples:
    resampler = av.AudioResampler("flt", "mono", _RATE)
    pieces = [
        one.to_ndarray().ravel() for frame in (*frames, None) for one in resampler.resample(frame)
    ]
    return np.concatenate(pieces).astype(np.float32)


def _frame(samples: Samples, rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", "mono")
    frame.sample_rate = rate
    return frame
