from playwright.sync_api import expect

COLUMNS = "Matrix Z: click a column to pick it"


def test_an_unreadable_answer_takes_the_verdict_away(show):
    app = show("/your-turn?domain=tiger")
    app.type("Your answer", "2")
    expect(app.note).to_contain_text("Right")
    app.type("Your answer", "abc")
    expect(app.note).to_contain_text("'abc' is not a number")
    expect(app.note).not_to_contain_text("Right")


def test_columns_are_picked_and_dropped_by_clicks(show):
    app = show("/your-turn?domain=tiger&task=columns")
    for column, words in (0, "Independent so far"), (1, "Right"), (2, "adds nothing"), (2, "Right"):
        app.settled().page.mouse.click(*app.cell(COLUMNS, 0, column))
        expect(app.note).to_contain_text(words)


def test_the_keyboard_reaches_other_columns(show):
    app = show("/your-turn?domain=tiger&task=columns")
    app.press("d", "d", "Enter")
    app.url_has("answer=Lhr")
    app.settled().press("d", "Enter")
    app.url_has(r"answer=Lhr%3B\+OLhl")
