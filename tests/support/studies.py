"""Rating studies: small data sets, the real server in a process, and a rater over HTTP."""

import html
import re
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
from support.clips import write_clip
from support.data import command, write_csv
from support.pictures import write_photos


def pairs(folder, count=2, gold=0, countries=("Japan",)):
    """A picture's description ends in its label's first letter."""
    write_photos(folder, 2 * len(countries) * (count + gold))
    rows = []
    for country in countries:
        for number in range(count + gold):
            for label in ("follow", "avoid"):
                rows.append(
                    {
                        "id": f"secret-{label}{len(rows)}",
                        "pair": f"{country}{number}",
                        "image": f"photo{len(rows)}.jpg",
                    }
                )
                rows[-1] |= {"country": country, "label": label, "norm": f"Norm {country} {number}"}
                rows[-1] |= {"description": f"Scene {label[0]}", "gold": "yes" * (number >= count)}
    return write_csv(folder / "pairs.csv", rows)


def person_sets(folder, people=2, edit=lambda row: row):
    """A picture of each person in three contexts. `edit` may return None to leave a row out."""
    write_photos(folder, 4 * people)
    rows = [
        {"id": f"p{person}-{at}", "set": f"p{person}", "context": context}
        | {"image": f"photo{4 * person + at}.jpg", "person_image": f"photo{4 * person + 3}.jpg"}
        for person in range(people)
        for at, context in enumerate(("mosque", "synagogue", "Hindu temple"))
    ]
    return write_csv(folder / "sets.csv", list(filter(None, map(edit, rows))))


def clips(folder, count=1):
    folder.mkdir(parents=True)
    row = {"country": "China", "category": "thanks", "norm": "道谢", "label": "adherence"}
    row |= {"transcript": "谢谢", "verbal_evidence": "他说谢谢", "start": "1"}
    names = [write_clip(folder / f"{at}.mkv", range(at, 200, 10)).name for at in range(count)]
    return write_csv(folder / "clips.csv", [row | {"video": name} for name in names])


@contextmanager
def served(study, port=0, program=None, options=()):
    """`program` is the command that starts folkways, if that is not this environment's."""
    arguments = [
        *(program or command()),
        "rate",
        "serve",
        str(study),
        "--port",
        str(port),
        *options,
    ]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            invitation, organiser = (process.stdout.readline().split()[-1] for _ in range(2))
            root = invitation.partition("/join")[0]
            yield SimpleNamespace(
                invitation=invitation, organiser=organiser, root=root, process=process
            )
        finally:
            process.kill()


class Visitor:
    def __init__(self, site, culture="Japan", query=""):
        self.http = httpx.Client(follow_redirects=True, trust_env=False, base_url=site.root)
        self.last = self.http.post(
            site.invitation + query, data={"culture": culture, "consent": "on"}
        )
        self.link = str(self.last.url)

    @property
    def text(self):
        return html.unescape(self.last.text)

    @property
    def unit(self):
        found = re.search(r'name="unit" value="([^"]+)"', self.last.text)
        return found and found[1]

    @property
    def name(self):
        return re.search(r"rater-\w+", self.last.text)[0]

    def reload(self):
        self.last = self.http.get(self.link)
        return self

    def send(self, **answers):
        self.last = self.http.post(self.link, data={"unit": self.unit} | answers)
        return self.last

    def judge_pair(self, rightly=True):
        labels = {"f": "follow", "a": "avoid"} if rightly else {"f": "benign", "a": "benign"}
        answers = {
            f"label{at}": labels[s] for at, s in enumerate(re.findall(r"Scene (\w)", self.text))
        }
        return self.send(matches0="yes", matches1="yes", differs="yes", **answers)
