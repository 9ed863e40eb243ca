"""The example env whose rules are in Rust. `make test-rust` runs this, as it needs rustc."""

from user_envs import lights_out


def test_rules_in_rust(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lights_out.check_example("Rust")
