"""A real sshd on loopback, with throwaway keys, that logs in to a second made-up machine."""

import os
import pwd
import shutil
import socket
import subprocess

import psutil
import pytest

from tests.support.waiting import wait_for

SSHD = shutil.which("sshd", path="/usr/sbin:/usr/local/sbin")


class Box:
    def __init__(self, machine):
        if not (SSHD and shutil.which("ssh")):
            pytest.skip("needs OpenSSH's client and server")
        self.home = machine.home.with_name("box")
        (self.home / "work").mkdir(parents=True)
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", self.home / key], check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        # The login is this user's, so the forced command leaves nothing of the real home or environment.
        kept = " ".join(f'"{name}=${name}"' for name in ("SSH_AUTH_SOCK", "SSH_CONNECTION", "TERM"))
        (self.home / "enter").write_text(
            f"cd {self.home}; exec env -i {kept} HOME={self.home} SHELL=/bin/sh LANG=C.UTF-8 PLACE=box "
            f'PATH={os.environ["PATH"].partition(":")[2]} /bin/sh -c "$SSH_ORIGINAL_COMMAND"'
        )
        (self.home / ".profile").write_text(f"echo Welcome to the box; PATH={os.environ['PATH'].partition(':')[2]}")
        settings = {
            "ListenAddress": f"127.0.0.1:{self.port}",
            "HostKey": self.home / "host",
            "AuthorizedKeysFile": self.home / "user.pub",
            "ForceCommand": f"/bin/sh {self.home}/enter",
            "SetEnv": f"HOME={self.home}",
            "PidFile": "none",
            **dict.fromkeys(("StrictModes", "UsePAM", "PasswordAuthentication", "PermitUserRC"), "no"),
        }
        (self.home / "sshd_config").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
        self.config = machine.home / "ssh_config"
        self.config.write_text(
            f"Host box\n HostName 127.0.0.1\n Port {self.port}\n User {pwd.getpwuid(os.getuid()).pw_name}\n"
            f" IdentityFile {self.home}/user\n IdentitiesOnly yes\n ForwardAgent yes\n LogLevel ERROR\n"
            " StrictHostKeyChecking no\n UserKnownHostsFile /dev/null\n"
            "Host stuck\n ProxyCommand sleep 600\n"
        )
        # ssh finds its own configuration by the password file, not by HOME.
        (machine.home / "bin/ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {self.config} "$@"')
        (machine.home / "bin/ssh").chmod(0o755)
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        self.start()

    def start(self):
        self._sshd = subprocess.Popen([SSHD, "-D", "-f", self.home / "sshd_config", "-E", self.home / "sshd.log"])

        def is_listening():
            with socket.socket() as probe:
                return not probe.connect_ex(("127.0.0.1", self.port))

        wait_for(is_listening)

    def stop(self):
        """With every connection that it has."""
        if self._sshd.poll() is None:
            for process in (*psutil.Process(self._sshd.pid).children(), self._sshd):
                process.terminate()
            self._sshd.wait()
