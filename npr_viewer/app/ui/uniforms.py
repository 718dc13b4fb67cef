"""Sliders and colour pickers for the uniforms of a user's shader."""

from typing import Any

from slimgui import imgui

from npr_viewer.app.ui import widgets
from npr_viewer.app.ui.context import UiContext
from npr_viewer.app.ui.fields import control, title
from npr_viewer.gl.core.custom import Parameter
from npr_viewer.settings.kinds import Color, Switch, Table


def uniform_fields(ui: UiContext, parameters: list[Parameter]) -> None:
    """As with a setting, a changed uniform's name is in colour, and a click on it restores the shader's."""
    given = dict(ui.session.settings.shader.uniforms)
    for parameter in parameters:
        name, text = parameter.name, given.get(parameter.name)
        with widgets.scope(f"uniform {name}"):
            if widgets.reset_label(title(name), f"--set {name}=…", text is not None, "the shader's value"):
                others = [pair for pair in given.items() if pair[0] != name]
                ui.change({"shader.uniforms": Table().text(others)})
            widgets.beside()
            if (new := _control(parameter, parameter.values(text))) is not None:
                with ui.reporting():
                    parameter.check(new := Table().parse({name: new})[0][1])
                    ui.change({f"shader.uniforms.{name}": new})


def _control(parameter: Parameter, values: list[Any]) -> Any:
    if parameter.form == "switch":
        return control(Switch(), bool(values[0]))
    if parameter.form == "color":
        new = control(Color(), (*values, 1.0)[:4])
        return new if new is None or isinstance(new, str) else Color().dump(tuple(new))
    if parameter.form == "list":
        return widgets.text_field(",".join(f"{value:g}" for value in values))
    new, (low, high) = list(values), parameter.limits
    for index, value in enumerate(values):
        if index:
            imgui.dummy((0, 0))
            widgets.beside()
        with widgets.scope(index):
            if parameter.form == "integers":
                new[index] = imgui.slider_int("##uniform", value, int(low), int(high))[1]
            elif (result := imgui.slider_float("##uniform", value, low, high, "%.4g"))[0]:
                new[index] = float(f"{result[1]:.4g}")
    return new if new != values else None
