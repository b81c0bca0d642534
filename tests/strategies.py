"""Random small levels, for property tests."""

from hypothesis import strategies as st

from tests.helpers import level_of


@st.composite
def levels(draw, plain=False):
    rows, cols = draw(st.integers(1, 5)), draw(st.integers(2, 6))
    glyphs = st.sampled_from("....##HC" if plain else "....##HCG~")
    cells = draw(st.lists(glyphs, min_size=rows * cols, max_size=rows * cols))
    start, goal = draw(st.permutations(range(rows * cols)))[:2]
    cells[start], cells[goal] = "S", "G"
    grid = "\n".join("".join(cells[row * cols :][:cols]) for row in range(rows))
    if plain:
        return level_of(grid)
    slip = draw(st.sampled_from([0, 0, 0.2, 1]))
    wind = draw(st.lists(st.integers(-1, 2), min_size=cols, max_size=cols) | st.just([0] * cols))
    tile = f'"~" = {{ kind = "floor", reward = {draw(st.sampled_from([-3, 0, 1]))} }}'
    return level_of(grid, f"slip = {slip}  # A comment.\nwind = {wind}\n[tiles]\n{tile}")
