"""Screens, small shops, and ways to read a page."""

import csv
import io
import random
from functools import cache

import polars as pl

import huim

LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 664}
A4 = {"width": 688, "height": 1017}
"""What the margins leave, in CSS pixels."""

COFFEES = [
    f"Organic Fairtrade Single-Estate Colombian Arabica Whole Bean Coffee, {size}, Medium Roast"
    for size in ("250 g", "500 g", "1 kg")
]


@cache
def shop():
    """Two stores over ten weeks, in euros. A printer loses money and sells ink. Coffees go together."""
    chance, lines = random.Random(1), []
    for order in range(900):
        day, store = (
            f"2025-{3 + order // 360:02}-{1 + order % 360 // 12:02}",
            chance.choice(["North", "South"]),
        )
        items = {
            f"Filler {number}": chance.randint(1, 4)
            for number in chance.sample(range(40), chance.randint(1, 9))
        }
        if chance.random() < 0.12:
            items |= {"Printer": -20, "Ink": 35, "Paper": 8}
        if chance.random() < (0.3 if store == "North" and order >= 360 else 0.04):
            items |= dict.fromkeys(COFFEES, 6)
        lines += [(order, day, store, item, f"€{amount}.50") for item, amount in items.items()]
    frame = pl.DataFrame(lines, ["Order", "Date", "Store", "Product", "Profit"], orient="row")
    return huim.read(frame, keep="Store")


def show_on(page, screen):
    page.set_viewport_size(screen)
    page.emulate_media(media="print" if screen == A4 else "screen")


def misfits(page):
    """Return the `layout_faults` of a laptop, a phone and a printed page."""
    return [fault for screen in (LAPTOP, PHONE, A4) for fault in show_on(page, screen) or layout_faults(page)]


def is_on_first_screen(page):
    """Whether the sentence and the facts need no scrolling, on a laptop and on a phone."""
    bottom = "document.querySelector('.facts').getBoundingClientRect().bottom < innerHeight"
    return all(show_on(page, screen) or page.evaluate(bottom) for screen in (LAPTOP, PHONE))


def ranks(page):
    return [int(text) for text in page.locator("td.rank:visible").all_text_contents()]


def facts(page):
    return dict(
        zip(*(page.locator(f".facts {tag}").all_text_contents() for tag in ("dt", "dd")), strict=True)
    )


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    text = download.value.path().read_bytes().decode()
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:])))


def layout_faults(page):
    """Return the texts that leave the page's width, or that overlap another in a plot."""
    return page.evaluate("""() => {
        const boxes = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        for (let node; (node = walker.nextNode()); ) {
            const range = new Range();
            range.selectNode(node);
            if (node.data.trim())
                for (const box of range.getClientRects()) boxes.push({ node, box });
        }
        const outside = boxes.filter(({ box }) => box.left < 0 || box.right > innerWidth + 0.5);
        const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
        const overlap = (a, b) => shared(a, b, "left", "right") > 1 && shared(a, b, "top", "bottom") > 4;
        const plotted = boxes.filter(({ node }) => node.parentElement.closest(".plot"));
        const hit = plotted.filter((a) => plotted.some((b) => a.node !== b.node && overlap(a.box, b.box)));
        return [...outside, ...hit].map(({ node }) => node.data);
    }""")
