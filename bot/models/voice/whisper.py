"""The child process: audio on standard input, its words on standard output."""

import io
import shutil
import sys
from pathlib import Path

from faster_whisper import WhisperModel

from bot.home.settings import WHISPERS
from state import files


def main(name: str, folder: Path, language: str) -> None:
    audio = io.BytesIO(sys.stdin.buffer.read())
    if name in WHISPERS and not folder.exists():
        _obtain(name, folder)
    model = WhisperModel(str(folder), device="cpu", compute_type="int8", local_files_only=True)
    # Without the filter, Whisper makes up words for silence.
    segments, _ = model.transcribe(audio, language=language or None, vad_filter=True)
    sys.stdout.buffer.write("".join(segment.text for segment in segments).encode())


def _obtain(name: str, folder: Path) -> None:
    from bot.models.embedded import hub
    from bot.models.voice import convert

    folder.parent.mkdir(parents=True, exist_ok=True)
    with files.locked(folder.with_suffix(".lock")):
        if not folder.exists():
            download = folder.with_suffix(".download")
            for file in convert.FILES:
                hub.download(f"openai/whisper-{name}", file, download, shows_bar=False)
            convert.convert(download, download / "ready")
            (download / "ready").rename(folder)
            shutil.rmtree(download)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
