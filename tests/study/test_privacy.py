import zipfile

import pytest
from studying import WITH_ROSAS, WITH_TRIALS, ratings, write_rows, write_study, write_trials

from alongside import AlongsideError
from alongside.report.run_sheet import write_run_sheet
from alongside.report.study_page import write_study_report
from alongside.study import analyze, export_study, read_study
from alongside.study.survey.privacy import Redactor, identifies

PRIVATE = {
    "RecipientFirstName": "Zoë",
    "RecipientLastName": "Quillfeather",
    "Email Address": "ortrud.vanterpool@example.org",
    "IPAddress": "192.0.2.77",
    "LocationLatitude": "42.280826",
    "Where do you live?": "Ypsilanti",
}
SECRETS = ("zoë", "quillfeather", "ortrud", "vanterpool", "192.0.2.77", "42.280826", "ypsilanti", "xenobia")


def with_columns(rows, columns):
    return [[*rows[0], *columns], *([*row, *columns.values()] for row in rows[1:])]


def everything_written(study, folder):
    write_run_sheet(study.schedule, folder / "plan")
    write_study_report(analyze(study), folder / "analysis")
    export_study(study, folder / "export")
    files = [path for path in folder.rglob("*") if path.is_file()]
    texts = [path.read_text() for path in files if path.suffix != ".npz"]
    return " ".join(
        [*texts, *map(str, files), *zipfile.ZipFile(folder / "export/transitions.npz").namelist()]
    )


def test_nothing_private_and_nothing_of_those_who_opted_out_is_written(tmp_path):
    write_trials(tmp_path, sessions=5)
    (tmp_path / "trials/lab-2/A.parquet").write_text("never opened")
    comment = f"ZOE {' and '.join(PRIVATE.values())} like Xenobia, lab-2a and Ortrud. It was smooth."
    rows = with_columns(ratings(tmp_path, sessions=5), PRIVATE | {"comment": comment, "age": 30})
    for row in rows:
        if row[0] == "lab-1a":
            row[0] = "Xenobia Marsh"
        if row[0] == "lab-2a":
            row[2], row[-2], row[-1] = 77, "Withheld remark", 97
    top = f'{WITH_ROSAS}{WITH_TRIALS}sites.lab.ids = ["Xenobia Marsh"]\nopted_out = ["LAB 2a"]'
    study = read_study(write_study(tmp_path, rows, top, 'demographics = ["age"]', sessions=5))
    written = everything_written(study, tmp_path / "out").lower()
    assert [word for word in (*SECRETS, "zoe ", "lab-2a", "withheld remark") if word in written] == []
    assert "it was smooth." in written
    analysis = analyze(study)
    assert set(analysis.tables["motion"]["session"]) == {"lab-1", "lab-3", "lab-4", "lab-5"}
    assert "lab-2b" in study.scores["participant"]
    assert analysis.rows("demographics")[0]["mean"] == 30
    assert "lab-2" not in (tmp_path / "out/export/episodes.csv").read_text()


def test_messages_quote_nothing_private(tmp_path):
    rows = with_columns(ratings(tmp_path), PRIVATE)
    rows[1][0], rows[2][1], rows[3][2], rows[4][2] = "Xenobia", "Xenobia", "Xenobia", "42.280826"
    with pytest.raises(AlongsideError, match="row 5") as error:
        read_study(write_study(tmp_path, rows, file="Zoë_Quillfeather answers.csv"))
    assert [word for word in (*SECRETS, "42.28") if word in str(error.value).lower()] == []

    (tmp_path / "trials/lab-1").mkdir(parents=True)
    (tmp_path / "trials/lab-1/OrtrudVanterpool.parquet").touch()
    rows = with_columns(ratings(tmp_path), PRIVATE)
    with pytest.raises(AlongsideError, match=r"lab-1/\[removed\].parquet fits no one trial"):
        analyze(read_study(write_study(tmp_path, rows, WITH_ROSAS + WITH_TRIALS)))


def test_a_private_column_cannot_be_asked_for(tmp_path):
    rows = with_columns(ratings(tmp_path), PRIVATE)
    with pytest.raises(AlongsideError, match="a name, an address or a location"):
        read_study(write_study(tmp_path, rows, source='demographics.From = "Where do you live?"'))


@pytest.mark.parametrize(
    ("consent", "kept"),
    [
        ('agree = "yes"', {"lab-1a", "lab-3a"}),
        ('agree = ["yes", ""]', {"lab-1a", "lab-2a", "lab-3a", "lab-3b"}),
    ],
)
def test_consent_must_be_given_and_any_refusal_counts(tmp_path, consent, kept):
    said = [
        ["participant", "Consent"],
        ["lab-1a", "Yes"],
        ["lab-1b", "Yes"],
        ["lab-1b", "No"],
        ["lab-2a", ""],
    ]
    write_rows(tmp_path / "first.csv", [*said, ["lab-2b", "Rather not"]])
    write_rows(tmp_path / "second.csv", [said[0], ["lab-3a", "YES"]])
    sources = "".join(
        f'[[responses]]\nfile = "{name}.csv"\nconsent = {{ column = "consent", {consent} }}\n'
        for name in ("first", "second")
    )
    study = read_study(write_study(tmp_path, ratings(tmp_path, sessions=3), source=sources, sessions=3))
    assert set(study.scores["participant"]) == kept


def test_a_column_about_opting_out_is_never_passed_over(tmp_path):
    with pytest.raises(AlongsideError, match="Column 15 is about consent"):
        read_study(write_study(tmp_path, with_columns(ratings(tmp_path), {"opted_out": "yes"})))


@pytest.mark.parametrize("header", ["I wish to withdraw", "Please delete my data", "May we use your data?"])
def test_a_second_question_of_consent_is_not_passed_over(tmp_path, header):
    rows = with_columns(ratings(tmp_path, sessions=1), {"Consent": "Yes", header: ""})
    rows[-1][-1], first = "x", '{ column = "Consent", agree = "Yes" }'

    def kept(source):
        return set(read_study(write_study(tmp_path, rows, source=source, sessions=1)).scores["participant"])

    with pytest.raises(AlongsideError, match="Column 16 is about consent"):
        kept(f"consent = {first}")
    assert kept(f'consent = [{first}, {{ column = "{header}", agree = "" }}]') == {"lab-1a"}
    assert kept(f'consent = {first}\nnot_consent = "{header}"') == {"lab-1a", "lab-1b"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mail a.b+c@uni.example.org now", "mail [removed] now"),
        ("from 2001:db8::1 or 198.51.100.4.", "from [removed] or [removed]."),
        ("at 42.28, -83.74", "at [removed]"),
        ("call +1 (734) 555-0142", "call [removed]"),
        ("My name is Jo Quill and I liked it", "My name is [removed] and I liked it"),
        ("Mulleŕ's turn, 王伟也在", "[removed]'s turn, [removed]"),
        ("At 10:30:15 CV came within 0.5 m, 2 or 3 times", "At 10:30:15 CV came within 0.5 m, 2 or 3 times"),
    ],
)
def test_redaction(text, expected):
    redact = Redactor(["CV"])
    for private in ("Müller", "王伟", "CV", "2"):
        redact.learn(private)
    assert redact(text) == expected


def test_which_headers_identify():
    assert all(identifies([name]) for name in ("Your name, for this survey", "e-mail", "Vorname", "Username"))
    assert not any(identifies([name]) for name in ("Robot name", "Name one thing to address", "Interactive"))
