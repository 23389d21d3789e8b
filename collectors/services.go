package collectors

import (
	"diag/collectors/internal/transport"
	"diag/job"
)

// The services that a Client contacts. Cluster.Observe gets the label, and the agent exports it as the metric label
// `source`. A service that lists jobs has its source's name as its label, which is how the agent matches the two.
var (
	resourceManagerSpec = transport.Spec{Label: job.SourceResourceManager, Name: "the ResourceManager", Flag: "--rm"}
	historyServerSpec   = transport.Spec{Label: job.SourceHistoryServer, Name: "the history server", Flag: "--jhs"}
	webHDFSSpec         = transport.Spec{Label: "webhdfs", Name: "WebHDFS", Flag: "--webhdfs"}
	webProxySpec        = transport.Spec{Label: "web-proxy", Name: "the web proxy", Flag: "--web-proxy"}

	sparkHistorySpec = transport.Spec{Label: "spark-history", Name: "Spark's history server", Flag: "--spark-history"}
	timelineSpec     = transport.Spec{Label: "timeline", Name: "the Timeline Server", Flag: "--timeline"}

	nodeManagerSpec = transport.Spec{
		Label: "nodemanager", Name: "the NodeManager", Flag: "its address in YARN", OnEachNode: true,
	}
	samplerSpec = transport.Spec{Label: "diag-node", Name: "diag node", Flag: "--node-port", OnEachNode: true}

	agentSpec = transport.Spec{
		Label: "agent", Name: "the agent", Flag: "--agent", AuthFlag: "--agent-auth-file",
	}
	prometheusSpec = transport.Spec{
		Label: "prometheus", Name: "Prometheus", Flag: "--prometheus", AuthFlag: "--prometheus-auth-file",
	}
)
