from models_py.base.terminal import show_progress


def test_a_progress_bar_shows_brackets_as_text(monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert list(show_progress([1], 1, "Exporting [/x] [b]")) == [1]
    assert "Exporting [/x] [b]" in capsys.readouterr().err
