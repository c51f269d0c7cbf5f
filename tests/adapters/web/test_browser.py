"""Whole journeys: the real command, in a real browser."""

import re
import shutil
import signal

import pytest

from tests.standins.deployment import Deployment
from tests.standins.hpo import share_indexes
from tests.standins.memory import until
from tests.standins.sources.invented import paper
from tests.standins.vcf import record, vcf

pytestmark = pytest.mark.browser

QUESTION = "What existing drugs might help fibromyalgia?"
MARKUP = '<img src="/planted"> ![a](/planted) $x^2$ {{a}} ${1+1}'
PASSWORD = "a long lab password"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture
async def page():
    from playwright.async_api import async_playwright

    program = shutil.which("chromium") or shutil.which("google-chrome") or pytest.fail("Install Chromium.")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=QUIET)
        page = await browser.new_page()
        page.set_default_timeout(90_000)
        yield page
        await browser.close()


@pytest.fixture
async def deployment(tmp_path, sources):
    async with Deployment(tmp_path, sources.env) as deployment:
        yield deployment


async def start(deployment, **env):
    process = await deployment.start("web", "--port", 0, **env)
    return process, re.search(r"http://\S+", process.log)[0]


async def say(page, text):
    await page.fill("#message textarea", text)
    await page.keyboard.press("Enter")


async def see(page, selector, text=None):
    await page.locator(selector, has_text=text).last.wait_for()


async def test_a_question_is_researched_steered_stopped_and_found_again(page, deployment, sources):
    sources.corpus.add_paper(
        paper(60, 2025, f"Naltrexone in fibromyalgia {MARKUP}", "Naltrexone reduced pain in fibromyalgia.")
    )
    process, address = await start(deployment)
    requested, faults = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    await page.goto(address)

    await say(page, QUESTION)
    await see(page, ".score", "mechanism")
    await see(page, ".result", "Amitriptyline")
    await page.wait_for_function("document.querySelector('.map img')?.naturalWidth > 0")
    await page.click("text=Read the full report")
    await see(page, ".report li", "![a](/planted) $x^2$ {{a}} ${1+1}")
    async with page.expect_download() as download:
        await page.click(".files a:has-text('PDF')")
    assert (await (await download.value).path()).read_bytes().startswith(b"%PDF")

    await page.click(".result button:has-text('Sources')")
    await see(page, ".reply", "The best records for each drug")
    await say(page, "exclude amitriptyline")
    await see(page, ".reply", "excluded amitriptyline")
    await page.reload()
    await see(page, ".said", "exclude amitriptyline")
    assert await page.locator(".said").all_inner_texts() == [QUESTION, "Sources", "exclude amitriptyline"]

    await page.click("text=New thread")
    sources.fail(None, "hang")
    await page.click("#depth label:has-text('Deep')")
    await say(page, f"What might help gout? {MARKUP}")
    await see(page, ".said", MARKUP)
    await see(page, ".reply", "Researching in depth")
    await page.click("#working button")
    await see(page, ".result", "topped")
    sources.restore()

    await page.click("header >> text=History")
    await page.click(f".reply a:has-text('{QUESTION}')")
    await see(page, ".result", "Amitriptyline")

    assert [url for url in requested if not url.startswith(f"{address}/") or "planted" in url] == []
    assert faults == []
    assert await process.end(signal.SIGINT) == 0
    assert "Traceback" not in process.log and "fibromyalgia" not in process.log
    await say(page, "status")
    await page.wait_for_function("document.querySelector('#message textarea').value === 'status'")
    await see(page, "#trouble", "cannot be reached")


async def test_a_case_with_a_vcf_on_a_phone_behind_a_password(page, deployment, tmp_path):
    home = share_indexes(tmp_path / "home")
    process, address = await start(deployment, DEEPBONER_WEB_PASSWORD=PASSWORD)
    await page.set_viewport_size({"width": 360, "height": 740})
    await page.goto(address)
    await page.fill("#password", PASSWORD)
    await page.click("text=Sign in")

    content = vcf(record("MECP2", at="X:154030000", effect="stop_gained"))
    await page.set_input_files("#message [type=file]", {"name": "kid.vcf", "mimeType": "", "buffer": content})
    await see(page, "#message .thumbnail-item")
    await say(page, "genes HP:0032588, HP:0007064, HP:0012171, HP:6000950, HP:0002883")
    await see(page, ".result", "MECP2")
    await see(page, ".result", "p.Arg1Trp")
    await see(page, ".files a", "PDF")
    await until(lambda: {path.name for path in home.glob("web-uploads/**/*") if path.is_file()} == {"lock"})
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    assert await process.end(signal.SIGTERM) == 0
    assert list((home / "web-uploads").iterdir()) == []
    assert not any(secret in process.log for secret in (PASSWORD, "kid.vcf", "Traceback"))
