"""Runs the real agent hosts, headless, against a scripted model. None of this writes a host's own configuration."""

import contextlib
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support import quick
from tests.support.model import ScriptedModel
from tests.support.sandbox import SCRIPTS, wait_for, write

NODE = shutil.which("node")  # Looked up before a test's environment replaces this one.
NODE_HOSTS = Path(sys.prefix) / "hosts" / "node_modules" / ".bin"


def name_of(host):
    """The name of a host in a table of runs, where `opencode 2` stands for its second version."""
    return host.split()[0]


def run_claude(env, cwd, script=(), *, resume=False, prompt="Go on.", mode="acceptEdits", **model_options):
    sdk = importlib.util.find_spec("claude_agent_sdk")
    program = _installed(sdk and Path(sdk.origin).parent / "_bundled" / "claude", "Claude Code")
    with ScriptedModel(script, **model_options) as model:
        quiet = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY"]
        env = {**env, **dict.fromkeys(quiet, "1"), "ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "dummy"}
        _run([program, "-p", prompt, *["--permission-mode", mode] * bool(mode), *["--continue"] * resume], env, cwd)
    return model


def dsh_command(env, url, profile, rows=()):
    """The start of its command line, and its environment."""
    rows = [
        {"id": "session-log-deepseek", "config": {"enabled": False}},
        {"insert": [{"id": "editor", "name": "@deepseek-ai/dsh-tool-str-replace-editor"}]},
        *rows,
    ]
    patch = write(Path(env["TMPDIR"]) / f"{profile}.patch.yml", json.dumps(rows))
    quiet = {"DSH_TELEMETRY_DISABLED": "1", "DEEPSEEK_API_KEY": "dummy", "DEEPSEEK_BASE_URL": url}
    command = [_installed(SCRIPTS / "dsh", "dsh"), "--profile", profile, "--patch", patch]
    return command, {"DSH_HOME": os.path.join(env["HOME"], ".dsh"), **env, **quiet}


def run_dsh(env, cwd, script=(), *, rows=(), prompt="Go on.", profile="headless"):
    with ScriptedModel(script) as model:
        command, env = dsh_command(env, model.url, profile, rows)
        _run([*command, prompt], env, cwd)
    return model


def codex_command(url="http://127.0.0.1:9", **more):
    config = {
        "model": "gpt-5.5",
        "model_provider": "fake",
        "check_for_update_on_startup": False,
        "analytics.enabled": False,
        "feedback.enabled": False,
        **{f"features.{name}": False for name in ("plugins", "apps", "daemon_auto_start", "daemon_updates")},
        "model_providers.fake.name": "fake",
        "model_providers.fake.base_url": f"{url}/v1",
        "model_providers.fake.wire_api": "responses",
        "model_providers.fake.env_key": "FAKE_KEY",
        "sandbox_mode": "workspace-write",
        **more,
    }
    pairs = (f"{key}={json.dumps(value)}" for key, value in config.items() if value is not None)
    options = (part for pair in pairs for part in ("-c", pair))
    return [_installed(NODE and NODE_HOSTS / "codex", "Codex"), *options]


def run_codex(env, cwd, script=(), *, resume=False, trusted=True, config=None, prompt="Go on.", **model_options):
    """A step of the script is `("apply_patch", PATCH)`, or a function's name and its arguments."""
    # Codex's sandbox puts an empty `.git` into each folder that it may write. In /tmp, other tests would find it.
    scratch = Path(env["HOME"]).parent
    writable = {"exclude_slash_tmp": True, "writable_roots": [str(scratch)] if scratch.is_relative_to("/tmp") else []}
    config = {f"sandbox_workspace_write.{key}": value for key, value in writable.items()} | (config or {})
    with ScriptedModel(script, **model_options) as model:
        command = [*codex_command(model.url, **config), "exec", "--skip-git-repo-check"]
        command += ["--dangerously-bypass-hook-trust"] * trusted + ["resume", "--last"] * resume
        _run([*command, prompt], with_node(env) | {"FAKE_KEY": "dummy"}, cwd)
    return model


def run_gemini(env, cwd, script=(), *, resume=False, settings=None, mode="yolo", prompt="Go on.", **model_options):
    program = _installed(NODE and NODE_HOSTS / "gemini", "Gemini CLI")
    quiet = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        **(settings or {}),
    }
    write(Path(cwd) / ".gemini" / "settings.json", json.dumps(quiet))
    with ScriptedModel(script, **model_options) as model:
        env = with_node(env) | {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": model.url}
        command = [program, "-m", "gemini-2.5-pro", *["--approval-mode", mode] * bool(mode), "-p", prompt]
        _run(command + ["--resume", "latest"] * resume, env | {"GEMINI_CLI_TRUST_WORKSPACE": "true"}, cwd)
    return model


def opencode_command(env, url, *, version=1, model="m", config=None):
    """Its program, and its environment. A model named `gpt-5.5` edits by patches."""
    package = "opencode-*" if version == 1 else "@opencode/cli-*"
    program = _installed(next(NODE_HOSTS.parent.glob(f"{package}/bin/opencode*"), None), f"OpenCode {version}")
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {model: {"limit": {"context": 500_000, "output": 8_000}}},
    }
    config = {"model": f"fake/{model}", "provider": {"fake": provider}, "share": "disabled", **(config or {})}
    quiet = {
        f"OPENCODE_DISABLE_{name}": "1" for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    }
    return program, {**env, **quiet, "npm_config_offline": "true", "OPENCODE_CONFIG_CONTENT": json.dumps(config)}


def run_opencode(env, cwd, script=(), *, resume=False, prompt="Go on.", first_tokens=1, version=1, **more):
    """`first_tokens` is what the first request is said to have used. A large number makes OpenCode compact once."""
    with ScriptedModel(script) as model:
        model.on_request = lambda: setattr(model, "tokens_used", first_tokens if len(model.requests) == 1 else 1)
        program, env = opencode_command(env, model.url, version=version, **more)
        command = [program, "run", *["--standalone"] * (version == 2), *["--continue"] * resume, prompt]
        _run(command, env | {"PWD": str(cwd)}, cwd)
    return model


@contextlib.contextmanager
def opencode_server(env, version):
    """One OpenCode that outlasts its prompts. Yields a function that sends a prompt and returns the model."""
    with ScriptedModel() as model, tempfile.TemporaryFile() as output:
        program, env = opencode_command(env, model.url, version=version)
        env["OPENCODE_SERVER_PASSWORD"] = "dummy"
        command = [program, "serve", "--hostname", "127.0.0.1", "--port", "0"]
        server = subprocess.Popen(command, env=env, cwd=env["HOME"], stdin=subprocess.DEVNULL, stdout=output)

        def turn(cwd, *script, prompt="Go on.", resume=False):
            url = wait_for(lambda: re.search(rb"http://127.0.0.1:\d+", os.pread(output.fileno(), 4096, 0)), 120)[
                0
            ].decode()
            joining = ["--attach", url, "--dir", cwd] if version == 1 else ["--server", url]
            model.script += script
            _run([program, "run", *joining, *["--continue"] * resume, prompt], env | {"PWD": str(cwd)}, cwd)
            return model

        try:
            yield turn
        finally:
            server.kill()
            server.wait()


def run_opencode_2(env, cwd, script=(), **options):
    return run_opencode(env, cwd, script, version=2, **options)


def with_node(env):
    return {**env, "PATH": os.pathsep.join([env["PATH"], os.path.dirname(NODE)])}


def _installed(program, name):
    quick.needs("a real host")
    if not program or not program.exists():
        pytest.skip(f"{name} is not installed: `packaging/bootstrap.py test` does that")
    return program


def _run(command, env, cwd):
    done = subprocess.run(command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, timeout=180)
    assert done.returncode == 0, (done.stdout[-2000:], done.stderr[-2000:])


def approve_codex_hooks(trial):
    """Any hash will do for the app, and tests run Codex with its check of approvals switched off."""
    file = trial.home / ".codex/hooks.json"
    with (trial.home / ".codex/config.toml").open("a") as config:
        for event, groups in json.loads(file.read_text())["hooks"].items():
            name = re.sub(r"(?<=.)([A-Z])", r"_\1", event).lower()
            for at, group in enumerate(groups):
                for place in range(len(group["hooks"])):
                    config.write(f'\n[hooks.state.{json.dumps(f"{file}:{name}:{at}:{place}")}]\ntrusted_hash = "1"\n')
