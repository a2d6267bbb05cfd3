"""One line on each controller, for a reader who does not know its name."""

from alongside.runs import ControllerInfo

PREDICTORS = {
    "none": "without any forecast: it does not perceive people",
    "static": "which expects everyone to stay where they are",
    "cv": "which expects everyone to keep their velocity",
    "sfm": "which predicts people by the social force model",
    "srfm": "which predicts people by social forces, with their response to the robot",
    "neurosfm": "which predicts people by learned social forces",
    "hst": "which predicts people with a Human Scene Transformer",
    "ddl": "which predicts people with the DDL network",
    "cohan": "which plans for the robot and the people together, as CoHAN does",
    "stride": "which weighs 20 futures for each person from the stride network",
}
BASELINES = {
    "dwa": "The dynamic window approach (Fox et al., 1997): the best velocity that it can reach and hold.",
    "orca": "ORCA (van den Berg et al., 2011): the safe velocity nearest to the one that it prefers.",
    "crowdnav-orca": "ORCA with CrowdNav's settings: it expects people to do half of the avoiding.",
    "social-force": "Social forces (Helbing and Molnár, 1995): the goal pulls, and people and walls push.",
}


def explain(controller: ControllerInfo) -> str:
    """A sentence, from the settings that a run stores. It is empty for a run without a controller."""
    settings = controller.settings
    if (predictor := settings.get("predictor")) is not None:
        return (
            f"The alongside planner (MPPI), {PREDICTORS.get(predictor, f'with the predictor {predictor}')}."
        )
    if (name := settings.get("controller")) is not None:
        return BASELINES.get(name, f"A controller of your own, {name}.")
    return ""
