from compactwatch.session.branches import Branches, Track
from compactwatch.session.records import Said


def test_since_gives_the_live_things_from_any_step_on():
    branches = Branches()
    track = Track(branches)
    for step in range(8):
        if parent := {4: 1, 6: 2}.get(step):
            branches.fork(parent, step)
        track.add(Said(step, step, None))
    for start in range(-1, 9):
        assert [each.step for each in track.since(start)] == [at for at in (0, 1, 2, 6, 7) if at >= start]
