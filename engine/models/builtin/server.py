"""The shared process that serves one model with llama.cpp, until its last client goes."""

import os
import secrets
import threading
import time
import traceback
from pathlib import Path
from typing import Any, NoReturn

import filelock

from deepthink.engine.models.builtin.desk import Desk, Served
from deepthink.engine.models.catalog import Machine
from deepthink.engine.workers.priority import lower_priority

ENVIRONMENT = {"GOMP_SPINCOUNT": "1000", "KMP_BLOCKTIME": "0"}
"""Threads wait briefly for each other and then sleep; by default they spin on a core that others need."""

CONTEXT = 6144
_SLOTS = 8
_SPARE_CACHE_MIB = 384
_WATCH_SECONDS = 0.25
_MOST_THREADS = 16


def serve(desk: Desk, weights: Path, name: str) -> NoReturn:
    try:
        running = filelock.FileLock(desk.running)
        with filelock.FileLock(desk.door):
            running.acquire(blocking=False)
            desk.withdraw()
        threading.Thread(target=_leave_with_last_client, args=(desk,), daemon=True).start()
        _run(desk, weights, name)
    except filelock.Timeout:
        # Another client's server came first.
        os._exit(0)
    except Exception:  # noqa: BLE001 - nothing else would end this process, and its clients wait for that
        traceback.print_exc()
    os._exit(1)


def _leave_with_last_client(desk: Desk) -> NoReturn:
    door = filelock.FileLock(desk.door)
    try:
        while True:
            time.sleep(_WATCH_SECONDS)
            if not desk.leases.any_held():
                door.acquire()
                if not desk.leases.any_held():
                    desk.withdraw()
                    os._exit(0)
                door.release()
    finally:
        os._exit(1)


def _run(desk: Desk, weights: Path, name: str) -> None:
    import xllamacpp

    lower_priority()
    key = secrets.token_urlsafe(32)
    server = xllamacpp.Server(_parameters(weights, name, key))
    desk.announce(Served(name, f"{server.listening_address}/v1", key))
    threading.Event().wait()


def _parameters(weights: Path, name: str, key: str) -> Any:
    import xllamacpp

    parameters = xllamacpp.CommonParams()
    parameters.model.path = str(weights)
    parameters.model_alias = {name}
    parameters.hostnames = ["127.0.0.1"]
    parameters.api_keys = [key]
    parameters.offline = parameters.use_jinja = True
    parameters.ui = parameters.endpoint_slots = parameters.warmup = False
    parameters.verbosity = 1
    # A model that can think aloud would spend short replies on that.
    parameters.enable_reasoning = 0
    parameters.default_template_kwargs = {"enable_thinking": "false"}
    _keep_prefixes(parameters)
    _fit_processor(parameters)
    return parameters


def _keep_prefixes(parameters: Any) -> None:
    """Each slot keeps one prompt's beginning. They share one context, so a long request can have it all."""
    parameters.n_ctx = CONTEXT
    parameters.n_parallel = _SLOTS
    parameters.kv_unified = True
    parameters.cache_idle_slots = False
    # Prompts that begin alike take each other's slot, and the one that loses it is kept here.
    parameters.cache_ram_mib = _SPARE_CACHE_MIB


def _fit_processor(parameters: Any) -> None:
    import xllamacpp

    threads = min(Machine.find().cores, _MOST_THREADS)
    for cpu in (parameters.cpuparams, parameters.cpuparams_batch):
        cpu.n_threads, cpu.poll = threads, 0
    kinds = xllamacpp.ggml_backend_dev_type
    graphics = (kinds.GGML_BACKEND_DEVICE_TYPE_GPU, kinds.GGML_BACKEND_DEVICE_TYPE_IGPU)
    if not any(device["type"] in graphics for device in xllamacpp.get_device_info()):
        # A request is dropped, or an urgent one let in, only between batches. This many take about a second.
        parameters.n_batch = parameters.n_ubatch = max(32, 16 * threads)
        # The weights are repacked for the processor, so mapping the file would hold them twice.
        parameters.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
