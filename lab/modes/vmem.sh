# NodeManagers also limit virtual memory. The ratio lets the usual containers live, and not one of 256 MB.

vmem_configure() { # conf dir
  add_properties "$1/yarn-site.xml" yarn.nodemanager.vmem-check-enabled=true yarn.nodemanager.vmem-pmem-ratio=7
}
