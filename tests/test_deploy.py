"""The files in deploy/, checked by the programs that will read them. No service is started."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support import serving

DEPLOY = Path(__file__).parents[1] / "deploy"


def complaints(program, *words, given=None):
    if not shutil.which(program):
        missing = pytest.fail if os.environ.get("REQUIRE_DEPLOY_TOOLS") else pytest.skip
        missing(f"{program} is not installed")
    ran = subprocess.run([program, *words], input=given, capture_output=True, text=True)
    return ran.stdout + ran.stderr if ran.returncode else ran.stderr


def test_systemd_takes_the_unit(tmp_path):
    unit = tmp_path / "holecard.service"
    text = (DEPLOY / unit.name).read_text().replace("#Ambient", "Ambient")
    unit.write_text(text.replace("/opt/holecard/bin", str(Path(sys.executable).parent)))
    said = complaints("systemd-analyze", "verify", unit)
    assert unit.name not in said  # it may also complain of the machine's own units


async def test_prometheus_takes_the_metrics_and_the_alerts_name_only_those(unused_tcp_port):
    async with serving(metrics_port=unused_tcp_port):
        url = f"http://127.0.0.1:{unused_tcp_port}/metrics"
        with await asyncio.to_thread(build_opener(ProxyHandler({})).open, url) as answer:
            page = answer.read().decode()
    named = set(re.findall(r"holecard_\w+", (DEPLOY / "alerts.yml").read_text()))
    assert named and named <= set(re.findall(r"holecard_\w+", page))
    assert complaints("promtool", "check", "metrics", given=page) == ""


def test_each_alert_fires_for_a_sick_server_and_not_for_a_well_one(tmp_path):
    # For each series: its values minute by minute on a sick server, and on a well one.
    series = {
        'up{job="holecard",': ("0x20", "1x20"),
        "holecard_store_up{": ("0x20", "1x20"),
        'holecard_move_latency_seconds_bucket{le="0.05",': ("0+90x20", "0+100x20"),
        'holecard_move_latency_seconds_bucket{le="0.5",': ("0+100x20", "0+100x20"),
        'holecard_move_latency_seconds_bucket{le="+Inf",': ("0+100x20", "0+100x20"),
        'holecard_refusals_total{cause="tables",': ("0+1x20", "7x20"),
        "holecard_table_faults_total{": ("0+1x20", "1x20"),
    }
    inputs = [
        {"series": f'{name}instance="{instance}"}}', "values": values}
        for name, both in series.items()
        for instance, values in zip(("sick", "well"), both, strict=True)
    ]
    alerts = (DEPLOY / "alerts.yml").read_text().count("- alert:")
    firing = {
        "expr": 'count by (instance) (ALERTS{alertstate="firing"})',
        "eval_time": "20m",
        "exp_samples": [{"labels": '{instance="sick"}', "value": alerts}],
    }
    test = {"interval": "1m", "input_series": inputs, "promql_expr_test": [firing]}
    file = tmp_path / "test.yml"  # JSON is YAML too
    file.write_text(json.dumps({"rule_files": [str(DEPLOY / "alerts.yml")], "tests": [test]}))
    assert complaints("promtool", "test", "rules", file) == ""
