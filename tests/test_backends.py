"""A call that waits only under some of a project's settings: Django's mail."""

import pytest

SMTP = "EMAIL_BACKEND = 'django.core.mail.backends.smtp.EmailBackend'"
CONSOLE = SMTP.replace("smtp", "console")
SEND = "mail.send_mail('Paid', 'Thank you', None, [to])"
TASK = """
from celery import shared_task
from django.core import mail

@shared_task
def thank(to):
    {}
"""


@pytest.mark.parametrize(
    ("settings", "statement", "tier"),
    [
        ({"base": SMTP}, SEND, "default"),
        ({"base": SMTP}, "mail.message.EmailMultiAlternatives(to=[to]).send()", "default"),
        ({"base": "EMAIL_HOST = env('HOST')"}, SEND, "default"),
        ({"base": SMTP, "development": CONSOLE}, SEND, "default"),
        ({"base": f"EMAIL_HOST = 'relay'\n{CONSOLE}"}, SEND, "strict"),
        ({"base": "EMAIL_BACKEND = env('BACKEND')"}, SEND, "strict"),
        ({"base": f"{SMTP}\nif env('SES'):\n    EMAIL_BACKEND = 'ses.Backend'"}, SEND, "strict"),
        ({}, SEND, "strict"),
        ({"base": f"{SMTP}\nEMAIL_TIMEOUT = 10"}, SEND, None),
        ({"base": SMTP}, "mail.send_mass_mail(to, connection=mail.get_connection())", None),
    ],
)
def test_mail_is_an_unbounded_wait_where_it_goes_by_smtp(project, settings, statement, tier):
    files = {f"settings/{name}.py": text for name, text in settings.items()}
    project.write({**files, "tasks.py": TASK.format(statement)})
    finding = ["tasks.py:7 LRT205"]
    assert project.found() == (finding if tier == "default" else [])
    assert project.found("--strict") == (finding if tier else [])
