"""The column names of Foveal's CSV, which exports write and the plain importer reads."""

CSV_VERSION = 1

GAZE = ("gaze_x_deg", "gaze_y_deg")
POSITION = ("head_x_m", "head_y_m", "head_z_m")
ORIENTATION = ("head_qx", "head_qy", "head_qz", "head_qw")
ANGLES = ("head_yaw_deg", "head_pitch_deg")
VELOCITY = ("head_vx_dps", "head_vy_dps")
OBJECTS = tuple(f"object{n}_{part}" for n in "123" for part in ("x_deg", "y_deg", "distance_m"))
SGAZE = tuple(
    f"sgaze_{term}_{axis}"
    for term in ("salient", "acceleration", "mean_acceleration", "velocity_std")
    for axis in "xy"
)
RESTING = ("resting_x_deg", "resting_y_deg")

# The tables of an export that make up its `Recording`; the first describes it in one row.
PARTS = ("recording", "head", "gaze", "objects", "saliency")
