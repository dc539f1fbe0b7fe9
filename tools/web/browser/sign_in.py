"""The visible window of `fieldglass login`."""

import os
from contextlib import suppress
from typing import cast

import anyio
from playwright.async_api import BrowserContext, Error, StorageState

from tools.concurrency import run_detached
from tools.results import Failure
from tools.services import open_services
from tools.settings import Settings
from tools.web.browser.actions.navigation import check_url
from tools.web.browser.chromium import Chromium
from tools.web.browser.profile import Stored, load_profile, save_profile
from tools.web.browser.steps import Stopped


async def sign_in(url: str, settings: Settings) -> Failure | None:
    """Adds to the stored profile what the person's visit leaves in the browser."""
    async with open_services(settings) as services:
        chromium = Chromium(services, visible=True)
        services.cleanup.push_async_callback(chromium.aclose)
        try:
            await check_url(url, services)
            browser, proxy = await chromium.running()
            ticket = proxy.ticket()
            context = await browser.new_context(
                proxy=ticket.settings,
                storage_state=cast(StorageState, load_profile(settings)),
                no_viewport=True,
            )
            await _until_done(context, url)
            save_profile(settings, cast(Stored, await context.storage_state()))
        except Stopped as stopped:
            return Failure.of(stopped)
        except Error:
            what = "The page did not open, or the browser was quit, so nothing was saved."
            return Failure("page_failed", what, "Run this again, and close only the window.")
        except OSError as error:
            return Failure(
                "cannot_save", f"The sign-in was not saved: {error.strerror}.", "Check --data-dir."
            )
    return None


async def _until_done(context: BrowserContext, url: str) -> None:
    context.on("dialog", lambda _: None)  # with no listener, Playwright would dismiss the person's dialogs
    await (await context.new_page()).goto(url, wait_until="commit")
    done = anyio.Event()

    async def enter() -> None:
        with suppress(OSError):
            # Python cannot exit while a thread holds the lock of a buffered stream.
            if await run_detached(os.read, 0, 1):
                done.set()

    async def last_window() -> None:
        with suppress(Error):
            while context.pages:
                await context.pages[0].wait_for_event("close", timeout=0)
        done.set()

    async with anyio.create_task_group() as watching:
        watching.start_soon(enter)
        watching.start_soon(last_window)
        await done.wait()
        watching.cancel_scope.cancel()
