"""Django's stock admin on the port in argv[1], with a database in the working directory."""

import sys

import django
from django.conf import settings
from django.core.management import call_command

settings.configure(
    DEBUG=True,
    SECRET_KEY="gallery",
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.sqlite3"}},
    INSTALLED_APPS=[
        f"django.contrib.{app}"
        for app in ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
)
django.setup()

# The models can be imported only after django.setup().
from django.contrib import admin, auth
from django.contrib.auth.models import Group, User
from django.http import JsonResponse
from django.shortcuts import redirect
from django.urls import path


def start(request):
    """Logs in, and opens the form of a group that has no permissions."""
    auth.login(request, User.objects.get())
    group = Group.objects.get()
    group.permissions.clear()
    return redirect("admin:auth_group_change", group.pk)


def state(request):
    group = Group.objects.get()
    permissions = sorted(group.permissions.values_list("codename", flat=True))
    return JsonResponse({"name": group.name, "permissions": permissions})


urlpatterns = [path("admin/", admin.site.urls), path("start", start), path("state", state)]

call_command("migrate")
User.objects.create_superuser("ann")
Group.objects.create(name="Editors")
call_command("runserver", f"127.0.0.1:{sys.argv[1]}", "--noreload")
