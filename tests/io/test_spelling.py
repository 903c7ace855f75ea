"""One word typed in two ways stays two values, and the note says so."""

import pytest

from simcli.io import load

LAYOUTS = {
    "category": "id,x,sex\na,1,male\nb,2,{}\nc,3,female\nd,5,female\n",
    "label": "x,y,class\n1,2,male\n2,2,{}\n3,1,female\n5,7,female\n",
    "item": "user,item,rating\nu,male,1\nv,{},2\nu,female,3\nv,female,5\n",
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("typed", ["Male", "male.", "\uff4dale", "male"])
def test_the_note_names_both(write, text, typed):
    notes = []
    load(write(text.format(typed)), note=notes.append)
    named = all(part in notes[0] for part in (repr(typed), "'male'", "count as different values"))
    assert named == (typed != "male")
