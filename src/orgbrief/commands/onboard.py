"""Write the organisation's profile: by an interview in the terminal, or from JSON.

It is saved in the folder in use or, where there is none yet, in your own.
"""

import os
import sys
from argparse import ArgumentParser, Namespace

from orgbrief.commands.common import print_json
from orgbrief.errors import NoOrgError, OrgbriefError
from orgbrief.library.library import Library, open_library
from orgbrief.onboarding.files import ProfileFiles
from orgbrief.onboarding.profile import QUESTIONS, read_answers
from orgbrief.runtime import user_folders
from orgbrief.runtime.background import own_command
from orgbrief.runtime.user_input import read_input
from orgbrief.settings.values import Settings, user_values
from orgbrief.sources import first_folder


def configure(parser: ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--answers", metavar="FILE", help='a JSON object of some or all keys (- for stdin); "" clears'
    )
    mode.add_argument(
        "--template", action="store_true", help="print the keys and their current values as JSON"
    )
    mode.add_argument("--questions", action="store_true", help="print the keys and their questions as JSON")
    mode.add_argument("--all", action="store_true", help="ask every question, also when resuming")
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--team", action="store_true", help="use this repository's org/, for the whole team")
    place.add_argument("--own", action="store_true", help="use your own folder, for all your projects")


def run(options: Namespace) -> None:
    if options.questions:
        print_json({question.key: question.text for question in QUESTIONS})
        return
    library = Library(_folder(options))
    files = ProfileFiles(library)
    if options.template:
        print_json(files.answers())
        return
    if options.answers:
        text = read_input(options.answers)
        try:
            answers = read_answers(text)
        except OrgbriefError as error:
            raise OrgbriefError(
                f"{'stdin' if options.answers == '-' else options.answers}: {error}"
            ) from None
        changed = files.save(answers)
        print(f"Saved {len(changed)} answer{'s' * (len(changed) != 1)} in {library.root}.")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        from orgbrief.onboarding.interview import interview

        print(f"The profile is saved in {library.root} (--team and --own choose the place).")
        interview(files, from_the_start=options.all)
    else:
        raise OrgbriefError(
            "the interview needs a terminal. Print the keys with `onboard --template`, "
            "fill them in, and save them with `onboard --answers FILE`"
        )
    _report(library, files)


def _folder(options: Namespace) -> str:
    if options.org and (options.team or options.own):
        options.parser.error("--org names the folder, so leave out --team and --own")
    places_to_look = first_folder.candidates(options.org, os.getcwd(), Settings(user_values(), {}))
    if options.team:
        [team] = [place for place in places_to_look if place.origin == first_folder.REPOSITORY]
        if team.objection not in ("", first_folder.NO_PAGE):
            raise OrgbriefError(f"{team.folder} would not be used: {team.objection}")
        return team.folder
    own_origins = (first_folder.CHOSEN, first_folder.OWN)
    origins = own_origins if options.own else [place.origin for place in places_to_look]
    for place in places_to_look:
        if place.origin in origins and not place.objection:
            if place.origin == first_folder.CHOSEN:
                first_folder.must_exist(place)
            return place.folder
    return user_folders.own_org_folder()


def _report(library: Library, files: ProfileFiles) -> None:
    answers = files.answers()
    begun = {question.file for question in QUESTIONS if answers[question.key]}
    lacking = [*dict.fromkeys(question.file for question in QUESTIONS if question.file not in begun)]
    print(
        f"{sum(map(bool, answers.values()))} of {len(answers)} questions are answered."
        + f" Nothing yet in {', '.join(lacking)}." * bool(lacking)
        + f" See the brief with `{own_command()} summary`."
    )
    warnings = files.unserved()
    try:
        if (used := open_library(None, os.getcwd()).root) != library.root:
            warnings.append(f"in this project, {used} is used instead")
    except NoOrgError:
        warnings += [f"sessions will use it after `{own_command()} use {library.root}`"] * bool(begun)
    except OrgbriefError as error:
        warnings.append(str(error))
    for warning in warnings:
        print(f"orgbrief: {warning}", file=sys.stderr)
