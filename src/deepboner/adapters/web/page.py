"""The page itself. Gradio draws it and takes the uploads, and `page.js` keeps the thread up to date."""

from html import escape
from importlib.resources import files

import gradio as gr
from fastapi import FastAPI

from deepboner.adapters.web.uploads import LARGEST_UPLOAD
from deepboner.bot.conversation.examples import QUESTIONS

_CASE = "genes: a girl with developmental regression, hand wringing, seizures and microcephaly"
_FOLDER = files(__package__)


def mount_page(app: FastAPI) -> None:
    # Named fonts would be fetched from another host.
    theme = gr.themes.Base(
        primary_hue="sky",
        neutral_hue="slate",
        font=[gr.themes.Font("system-ui"), gr.themes.Font("sans-serif")],
        font_mono=[gr.themes.Font("ui-monospace"), gr.themes.Font("monospace")],
    ).set(body_background_fill="#fafaf8", body_background_fill_dark="#12161c")
    gr.mount_gradio_app(
        app,
        _blocks(),
        "/",
        theme=theme,
        head=f"<style>{_read('page.css')}</style>",
        favicon_path=str(_FOLDER / "icon.svg"),
        max_file_size=LARGEST_UPLOAD,
        footer_links=[],
        run_history=False,
        show_error=False,
        ssr_mode=False,
        enable_monitoring=False,
        mcp_server=False,
        pwa=False,
    )


def _blocks() -> gr.Blocks:
    examples = "".join(f'<button type="button">{escape(text)}</button>' for text in (*QUESTIONS, _CASE))
    blocks = gr.Blocks(title="DeepBoner", analytics_enabled=False, fill_width=True)
    with blocks:
        gr.HTML(
            html_template=_read("page.html").replace("<!-- examples -->", examples),
            js_on_load=_read("page.js"),
            apply_default_css=False,
            elem_id="chat",
        )
        with gr.Column(elem_id="dock"):
            box = gr.MultimodalTextbox(
                label="Message",
                show_label=False,
                placeholder="Ask a question, or steer",
                file_count="multiple",
                max_lines=6,
                # Gradio would turn a longer paste into a file.
                max_plain_text_length=10**9,
                autofocus=True,
                elem_id="message",
            )
            depth = gr.Radio(
                ["Quick", "Deep"], value="Quick", label="Depth", container=False, elem_id="depth"
            )
        box.submit(None, [box, depth], box, js="(box, depth) => window.deepboner.submit(box, depth)")
        box.change(None, box, js="(box) => window.deepboner.nameFiles(box)")
    return blocks


def _read(name: str) -> str:
    return _FOLDER.joinpath(name).read_text(encoding="utf-8")
