"""psrviz inside an ordinary Streamlit app: streamlit run examples/streamlit_app.py"""

import numpy as np
import streamlit as st

import psrviz

st.set_page_config(page_title="My PSR app", layout="wide")


@st.cache_resource
def discovered(name: str) -> psrviz.Discovery:
    return psrviz.discover(name)


name = st.sidebar.selectbox("Domain", ["tiger", "float-reset", "paint", "cheese"])
run, system = discovered(name), psrviz.load(name)
iteration = st.sidebar.slider("Iteration", 1, len(run.iterations), 1)
steps = st.sidebar.slider("Steps of history", 0, 20, 3)

st.subheader("Discovery")
panels = ["Matrix Z", "Singular values", "Caption"]
place = psrviz.st_show(run, iteration=iteration, panels=panels, key="discovery")
if cell := place["cell"]:
    chance = system.predict(cell["test"], history=cell["history"])
    st.text(f"After {cell['history']}, the test {cell['test']} has probability {chance:.3f}.")
else:
    st.text(f"This is iteration {place['iteration']}. Click a cell of Z.")

# A history at random: each observation is drawn from the system's own prediction.
rng, history = np.random.default_rng(0), []
for _ in range(steps):
    action = rng.choice(system.actions)
    chances = [system.predict([(action, seen)], history) for seen in system.observations]
    history.append((action, rng.choice(system.observations, p=chances)))

st.subheader("Tracking")
panels = ["Belief b(h)", "Prediction vector p(Q|h)", "controls", "Caption"]
psrviz.st_show(run, history=history, panels=panels, key="tracking")
