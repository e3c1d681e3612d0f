import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import { eventually, openTab } from "@tenure/testing";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";

/** A name that would run, or show as something else, if a page took it for HTML. */
export const MARKUP = "<img src=x onerror=alert(1)>";

export const PHONE = { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true };

export interface Point {
  x: number;
  y: number;
}

/** Another person's page. It is closed with the test, which fails if the page has had a fault. */
export async function visit(
  t: TestContext,
  browser: Browser,
  url: string,
  options: BrowserContextOptions = {},
): Promise<Page> {
  const tab = await openTab(browser, { viewport: { width: 960, height: 540 }, ...options });
  t.after(async () => {
    await tab.close();
    assert.deepEqual(tab.faults, []);
  });
  // Notes where each text was last drawn on a canvas.
  await tab.page.addInitScript(`{
    window.labels = {};
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, x, y, width) {
      const at = this.getTransform().transformPoint({ x, y });
      labels[text] = { x: at.x, y: at.y };
      fillText.call(this, text, x, y, width);
    };
  }`);
  await tab.page.goto(url);
  return tab.page;
}

/** Where a page's canvas shows this text, once it does. */
export function label(page: Page, text: string): Promise<Point> {
  return eventually(`the canvas shows ${text}`, () =>
    page.evaluate<Point | undefined>(`labels[${JSON.stringify(text)}]`),
  );
}

/** Waits until the elements hold just these texts. */
export async function shows(page: Page, selector: string, ...texts: string[]): Promise<void> {
  let found: string[] = [];
  await eventually(selector, async () => {
    found = await page.locator(selector).allTextContents();
    return JSON.stringify(found) === JSON.stringify(texts);
  }).catch(() => assert.deepEqual(found, texts));
}

/** Waits until the element is shown, and has this in its text. */
export function says(page: Page, selector: string, text: string | RegExp): Promise<void> {
  return page.locator(selector, { hasText: text }).waitFor();
}

/** Puts a finger down and moves it. Gives what lifts it. */
export async function drag(page: Page, from: Point, to: Point): Promise<() => Promise<unknown>> {
  const session = await page.context().newCDPSession(page);
  await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [from] });
  await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [to] });
  return () => session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}
