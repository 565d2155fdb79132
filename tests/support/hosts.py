"""Runs the real agent hosts, headless, against a scripted model."""

import importlib.util
import json
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.support.model import ScriptedModel


def run_claude(env, cwd, script=()):
    sdk = importlib.util.find_spec("claude_agent_sdk")
    if sdk is None:
        pytest.skip("Claude Code is not installed: it comes with the `hosts` extra")
    program = Path(sdk.origin).parent / "_bundled" / "claude"
    with ScriptedModel(script) as model:
        quiet = dict.fromkeys(
            ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY"], "1"
        )
        env = {**env, **quiet, "ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "dummy"}
        _run([program, "-p", "Go on.", "--permission-mode", "acceptEdits"], env, cwd)
    return model


def run_dsh(env, cwd, script=()):
    program = Path(sysconfig.get_path("scripts")) / "dsh"
    if not program.exists():
        pytest.skip("dsh is not installed: it comes with the `hosts` extra")
    home = Path(env["HOME"])
    patch = home / "test.patch.yml"
    rows = [
        {"id": "session-log-deepseek", "config": {"enabled": False}},
        {"insert": [{"id": "editor", "name": "@deepseek-ai/dsh-tool-str-replace-editor"}]},
    ]
    patch.write_text(json.dumps(rows))
    with ScriptedModel(script) as model:
        env = {
            "DSH_HOME": str(home / ".dsh"),
            **env,
            "DSH_TELEMETRY_DISABLED": "1",
            "DEEPSEEK_API_KEY": "dummy",
            "DEEPSEEK_BASE_URL": model.url,
        }
        _run([program, "--profile", "headless", "--patch", patch, "Go on."], env, cwd)
    return model


def _run(command, env, cwd):
    done = subprocess.run(command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, timeout=180)
    assert done.returncode == 0, (done.stdout, done.stderr)
