# Read by deploy/release, in the folder where it lays out the files.
name: diag
version: ${VERSION}
arch: ${ARCH}
section: admin
maintainer: The diag project
description: |
  Explains why a MapReduce, Hive or Spark job on YARN was slow, failed or wrong
  It has the command, and units for the agent and for the sampler that runs on each node.
  Neither unit is enabled.
rpm:
  buildhost: localhost
overrides:
  deb:
    depends: [passwd]
  rpm:
    depends: [/usr/sbin/useradd]
scripts:
  postinstall: scripts/postinstall
  preremove: scripts/preremove
contents:
  - {src: diag/diag, dst: /usr/bin/diag}
  - {dst: /etc/diag, type: dir}
  - {dst: /usr/share/diag, type: dir}
  - {dst: /usr/share/doc/diag, type: dir}
  - {src: diag/etc/*, dst: /etc/diag/, type: config|noreplace}
  - {src: diag/systemd/*, dst: /usr/lib/systemd/system/}
  - {src: diag/dashboards, dst: /usr/share/diag/dashboards, type: tree}
  - {src: diag/docs, dst: /usr/share/doc/diag/docs, type: tree}
  - {src: diag/README.md, dst: /usr/share/doc/diag/README.md}
  - {src: diag/CONTRIBUTING.md, dst: /usr/share/doc/diag/CONTRIBUTING.md}
  - {src: diag/completions/diag.bash, dst: /usr/share/bash-completion/completions/diag}
  - {src: diag/completions/diag.fish, dst: /usr/share/fish/vendor_completions.d/diag.fish}
  - {src: diag/completions/diag.zsh, dst: /usr/share/zsh/vendor-completions/_diag, packager: deb}
  - {src: diag/completions/diag.zsh, dst: /usr/share/zsh/site-functions/_diag, packager: rpm}
