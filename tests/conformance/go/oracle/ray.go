package main

import (
	"context"

	ctrl "sigs.k8s.io/controller-runtime"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils/dashboardclient"
	raytypes "github.com/ray-project/kuberay/ray-operator/controllers/ray/utils/types"
)

// healthyRay stands in for Ray itself: jobs run, and Serve applications do once they are sent.
type healthyRay struct {
	utils.FakeRayDashboardClient
}

type connect = func(*rayv1.RayCluster, string) (dashboardclient.RayDashboardClientInterface, error)

func (r *healthyRay) connect(*rayv1.RayCluster, string) (dashboardclient.RayDashboardClientInterface, error) {
	return r, nil
}

func (r *healthyRay) UpdateDeployments(context.Context, []byte) error {
	r.SetMultiApplicationStatuses(map[string]*raytypes.ServeApplicationStatus{"app": {Status: "RUNNING"}})
	return nil
}

func (r *healthyRay) GetHttpProxyClient(ctrl.Manager) func(string, string, string, int) utils.RayHttpProxyClientInterface {
	return func(string, string, string, int) utils.RayHttpProxyClientInterface {
		return &utils.FakeRayHttpProxyClient{IsHealthy: true}
	}
}
