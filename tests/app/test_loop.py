import gc

from foveal.app.displays.display import DisplayOptions
from foveal.app.launch import open_app
from foveal.scenes.catalog import load_scene


def test_the_collector_is_spared_a_scene_that_is_loaded_in_mid_run():
    def change_scene(stage):
        yield
        stage.enter(scene := load_scene("gallery"), seed=0)
        walked = [any(each is scene.scenery for each in gc.get_objects())]
        yield
        return [*walked, any(each is scene.scenery for each in gc.get_objects())]

    with open_app(DisplayOptions("headless", size=(16, 16))) as app:
        assert app.run(change_scene(app.stage)) == [True, False]
