"""The stopping rule fails on FrozenLake if only the column is seen. It writes frozen_lake.html."""

import gymnasium

import psrviz

lake = psrviz.from_gymnasium(gymnasium.make("FrozenLake-v1"), observe=lambda state: state % 4)
run = psrviz.discover(lake)
print(run.verdict)
psrviz.show(run).save("frozen_lake.html")

print(psrviz.discover(lake, repair=True).verdict)
lake.save("lake.pomdp")
