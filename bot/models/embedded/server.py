"""The child process that runs llama.cpp's server on loopback.

It reads one line of JSON, prints its address, and ends when its parent does.
"""

import json
import os
import sys

import xllamacpp


def main() -> None:
    order = json.loads(sys.stdin.readline())
    # llama.cpp writes to standard output too, so the address gets a descriptor of its own.
    to_parent = os.dup(1)
    os.dup2(2, 1)
    params = xllamacpp.CommonParams()
    params.model.path = order["path"]
    params.n_ctx = order["context"]
    params.api_keys = [order["key"]]
    params.hostnames = ["127.0.0.1"]
    params.ui = params.endpoint_slots = params.warmup = False
    params.verbosity = 1
    # Room to keep a few personas' prompts evaluated, so that switching back is quick.
    params.cache_ram_mib = order["cache_mib"]
    # On a CPU, reasoning would hold the answer up for minutes.
    params.enable_reasoning = 0
    params.default_template_kwargs = {"enable_thinking": "false"}
    # Small models ramble and repeat themselves at llama.cpp's defaults.
    params.sampling.temp = 0.3
    params.sampling.penalty_repeat = 1.05
    cores = os.cpu_count() or 1
    if cores <= 4:
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = cores
    server = xllamacpp.Server(params)
    os.write(to_parent, f"{server.listening_address}\n".encode())
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
