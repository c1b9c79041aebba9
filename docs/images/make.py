"""Redraws the manual's pictures. Needs pdflatex and pdftoppm: python docs/images/make.py"""

import re
import subprocess
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from exactprob import figures, worksheet
from exactprob.figures.figure_lines import QUESTIONS
from exactprob.worksheet import typesetting

HERE = Path(__file__).parent


def keep(png, name):
    """Cuts off the margins, and keeps few colours so that the file is small."""
    image = Image.open(BytesIO(png)).convert("RGB")
    trimmed = image.crop(ImageOps.invert(image).getbbox())
    ImageOps.expand(trimmed, 16, "white").quantize(48).save(HERE / name, optimize=True)


manual = (HERE.parent / "lecture-notes.md").read_text("utf-8")
sheet = re.findall(r"```prob\n(.*?)```", manual, re.DOTALL)[0]
document = typesetting.article(list(worksheet.solve(sheet, None, QUESTIONS)))
pdf = typesetting.pdf(document.replace(r"\begin{document}", r"\pagestyle{empty}\begin{document}"))
command = ["pdftoppm", "-png", "-r", "120", "-singlefile", "-"]
keep(subprocess.run(command, input=pdf, capture_output=True, check=True).stdout, "page.png")
keep(figures.area(worksheet.load(sheet), "ill", "+")._image("png", 130), "area.png")

manual = (HERE.parent / "figures.md").read_text("utf-8")
sheet = re.findall(r"```prob\n(graph .*?)```", manual, re.DOTALL)[0]
results = worksheet.solve(sheet, None, QUESTIONS)
graphs = [Image.open(BytesIO(r.outcome._image("png", 130))) for r in results if r.kind == "figures"]
row, written = Image.new("RGB", (1200, 400), "white"), BytesIO()
for at, image in enumerate(graphs):
    row.paste(image, (400 * at, 0))
row.save(written, "png")
keep(written.getvalue(), "graphs.png")
