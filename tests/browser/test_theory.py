from playwright.sync_api import expect


def test_the_matrix_and_its_sums(show):
    app = show("/matrix")
    app.page.mouse.click(*app.cell("Matrix Z", 1, 3))
    app.says("Same actions: 0.5 + 0.5 = 1")
    app.choose("Length", "Up to length 3")
    app.says("with rank 4")


def test_the_factors_are_linked_by_pointing(show):
    app = show("/factors")
    app.page.mouse.move(*app.cell("Z", 2, 2))
    expect(app.player.locator(".band")).to_have_count(4)
    app.press("ArrowRight")
    app.says("sound, painted, covered have the same row in U")


def test_markov_models(show):
    app = show("/markov")
    app.press("End")
    app.at("Order n = 6")
    app.says("what came earlier still matters")
    app.choose("Domain", "cycle-5")
    app.at("Order n = 2")
    app.press("End")
    app.says("Here that is exact")


def test_a_linear_psr_breaks_without_a_test(show):
    app = show("/linear")
    app.says("the PSR regenerates all")
    app.choose("Take away test", "Take away test 1")
    app.says("4 tests cannot give a matrix of rank 5")


def test_the_clock_and_another_domains_states(show):
    app = show("/orbit")
    app.says("The trace of M^3 is −0.122 in every basis")
    app.click("New seed (0)")
    app.says("in a random basis")
    app.choose("Domain", "network")
    expect(app.plot("Beliefs")).to_be_visible()


def test_nonlinear_psrs(show):
    app = show("/nonlinear")
    app.says("2 predictions are state enough, where a linear PSR needs 5")
    app.choose("Domain", "rotate-register-3")
    app.says("4 predictions are state enough, where a linear PSR needs 8")
    app.type("Type a test", "flip 1 left 0")
    app.says("On F1 L0 the two agree")


def test_ooms(show):
    app = show("/oom?domain=network")
    app.choose("Action", "Always steady")
    app.says("With steady taken for ever")
    app.press("End")
    app.at("Step 40 of 40")
    app.says("Its state sums to 1.000000")


def test_io_ooms(show):
    app = show("/io-oom")
    app.says("s2 and s3 look the same")
    app.type("Actions", "b a")
    app.says("s1 and s3 look the same")
    app.choose("Domain", "tiger")
    app.says("an interpretable IO-OOM exists")
