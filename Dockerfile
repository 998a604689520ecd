FROM debian:bookworm-slim

RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates espeak-ng git libgomp1 \
    openssh-client python3-venv tesseract-ocr tesseract-ocr-ces tesseract-ocr-pol \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 1000 rada

COPY . /source

# Such as "--extra voice --extra speech".
ARG EXTRAS=""
RUN python3 -m venv /tmp/uv \
 && /tmp/uv/bin/pip install --no-cache-dir uv \
 && UV_PROJECT_ENVIRONMENT=/opt/rada /tmp/uv/bin/uv sync --project /source --locked \
    --no-editable --no-cache $EXTRAS \
 && rm -rf /tmp/uv

ENV PATH=/opt/rada/bin:$PATH
# compose.yaml publishes it on the host's loopback alone.
ENV RADA_WEB_LISTEN=0.0.0.0:8765
USER rada
WORKDIR /home/rada
VOLUME /home/rada
ENTRYPOINT ["rada"]
CMD ["serve"]
