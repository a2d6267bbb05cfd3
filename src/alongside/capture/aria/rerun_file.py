"""A session as a Rerun file. It only writes that file: no viewer starts, and nothing is sent anywhere."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from alongside.capture.aria.lifting import WorldBox
from alongside.capture.aria.movie import frames_at
from alongside.capture.aria.mps import SIDES
from alongside.capture.aria.session import Session
from alongside.capture.aria.static_geometry import Mesh, read_mesh, scans_of
from alongside.capture.aria.wearer import USUAL_DEPTH, Wearer
from alongside.capture.transcript import read_transcript
from alongside.capture.video import read_frames
from alongside.extras import needing
from alongside.world.arrays import Floats

with needing("aria", "Writing a Rerun file"):
    import rerun as rr
    import rerun.blueprint as views

SIDE, PICTURE_RATE, POSE_RATE = 704, 10, 30  # pixels, Hz, Hz
COLOURS = ((230, 120, 0), (0, 140, 255), (0, 170, 110), (200, 90, 200))


def write_rerun(
    session: Session,
    path: Path,
    scans: Sequence[Path] = (),
    meshes: Sequence[Path] = (),
    boxes: Mapping[str, WorldBox] | None = None,
) -> None:
    tracked, clouds, objects = session.tracked(), scans_of(session, scans), list(map(read_mesh, meshes))
    log = rr.RecordingStream("alongside")
    log.save(path, _layout(session, objects))
    try:
        for wearer, colour in zip(session.wearers.values(), COLOURS * len(session.wearers), strict=False):
            _log_view(log, wearer, colour)
            if wearer in tracked:
                _log_in_world(log, wearer, colour)
        for name, (points, colours) in clouds.items():
            shown = rr.Points3D(points, colors=(150, 150, 150) if colours is None else colours, radii=0.004)
            log.log(["world", "scans", name], shown, static=True)
        for name, content, pose in objects:
            asset = rr.Asset3D(contents=content, media_type="model/gltf-binary")
            placing = [] if pose is None else [rr.Transform3D(translation=pose[:3, 3], mat3x3=pose[:3, :3])]
            log.log(
                ["objects", name] if pose is None else ["world", "objects", name],
                asset,
                *placing,
                static=True,
            )
        for name, box in (boxes or {}).items():
            log.log(["world", "boxes", name], rr.Boxes3D(centers=box.centre, sizes=box.size), static=True)
        if sum(one.gaze is not None for one in tracked) > 1:
            for start, end, *point, who in session.shared_gaze().rows():
                for time, marks in ((start, [point]), (end, [])):
                    log.set_time("time", duration=time)
                    log.log(
                        ["world", "shared_gaze", who], rr.Points3D(marks, radii=0.05, colors=(255, 220, 0))
                    )
        log.flush()
    finally:
        log.disconnect()


def _layout(session: Session, objects: list[Mesh]) -> views.Blueprint:
    side: list[Any] = [views.Spatial2DView(origin=f"views/{name}", name=name) for name in session.wearers]
    if any(mesh.pose is None for mesh in objects):
        side.append(views.Spatial3DView(origin="objects"))
    left = views.Vertical(
        views.Spatial3DView(origin="world"), views.TextLogView(origin="speech"), row_shares=[4, 1]
    )
    return views.Blueprint(views.Horizontal(left, views.Vertical(*side), column_shares=[2, 1]))


def _log_view(log: rr.RecordingStream, wearer: Wearer, colour: tuple[int, ...]) -> None:
    for time, picture in _pictures(wearer):
        picture.save(stored := io.BytesIO(), "JPEG", quality=80)
        log.set_time("time", duration=time)
        log.log(
            f"views/{wearer.name}/video", rr.EncodedImage(contents=stored.getvalue(), media_type="image/jpeg")
        )
    if wearer.gaze and wearer.camera:
        gaze, entity = wearer.gaze_in_picture(), f"views/{wearer.name}/gaze"
        log.log(entity, rr.Points2D.from_fields(colors=colour, radii=8), static=True)
        _send(log, entity, gaze[:, 0], rr.Points2D.columns(positions=gaze[:, 1:] * SIDE))
    if "transcript" in wearer.files:
        for segment in read_transcript(wearer.files["transcript"]).segments:
            log.set_time("time", duration=segment.start)
            log.log(f"speech/{wearer.name}", rr.TextLog(segment.text.strip(), color=colour))


def _log_in_world(log: rr.RecordingStream, wearer: Wearer, colour: tuple[int, ...]) -> None:
    root, track = f"world/{wearer.name}", wearer.needs(wearer.trajectory, "trajectory")
    upward = np.abs(track.up).argmax() == 1
    log.log("world", getattr(rr.ViewCoordinates, f"RIGHT_HAND_{'Y' if upward else 'Z'}_UP"), static=True)
    rows = np.unique((track.time * POSE_RATE).astype(int), return_index=True)[1]
    eyes = track.at(track.time[rows]) @ wearer.glasses_from_eyes
    turns = Rotation.from_matrix(eyes[:, :3, :3]).as_quat()
    log.log(f"{root}/path", rr.LineStrips3D([eyes[:, :3, 3]], colors=colour, radii=0.002), static=True)
    log.log(f"{root}/head/glasses", rr.Boxes3D(sizes=(0.15, 0.05, 0.03), colors=colour), static=True)
    poses = rr.Transform3D.columns(translation=eyes[:, :3, 3], quaternion=turns)
    _send(log, f"{root}/head", wearer.clock.to_timeline(track.time[rows]), poses)
    if wearer.gaze:
        time, origins, directions, depths = wearer.gaze_rays()
        vectors = directions * np.minimum(np.nan_to_num(depths, nan=USUAL_DEPTH), 5)[:, None]
        log.log(f"{root}/gaze", rr.Arrows3D.from_fields(colors=colour, radii=0.005), static=True)
        _send(log, f"{root}/gaze", time, rr.Arrows3D.columns(origins=origins, vectors=vectors))
    if wearer.hands:
        time, both, _ = wearer.hands_in_world()
        for side, landmarks in zip(SIDES, both.swapaxes(0, 1), strict=True):
            seen, entity = np.isfinite(landmarks[..., 0]), f"{root}/{side}_hand"
            if seen.any():
                log.log(entity, rr.Points3D.from_fields(colors=colour, radii=0.008), static=True)
                _send(
                    log, entity, time, rr.Points3D.columns(positions=landmarks[seen]).partition(seen.sum(1))
                )


def _send(log: rr.RecordingStream, entity: str, times: Floats, columns: Iterable[Any]) -> None:
    if len(times):
        log.send_columns(entity, [rr.TimeColumn("time", duration=times)], columns)


def _pictures(wearer: Wearer) -> Iterator[tuple[float, Image.Image]]:
    if "video" in wearer.files:
        due = 0.0
        for frame in read_frames(wearer.files["video"]):
            if frame.time >= due:
                due = frame.time + 0.95 / PICTURE_RATE
                yield frame.time, Image.fromarray(frame.pixels((SIDE, SIDE)))
    elif vrs := wearer.vrs:
        for number in np.unique(frames_at(wearer, PICTURE_RATE)[1]).tolist():
            picture = Image.fromarray(vrs.picture(number)).resize((SIDE, SIDE), Image.Resampling.BOX)
            yield float(wearer.clock.to_timeline(vrs.frame_times[number])), picture
