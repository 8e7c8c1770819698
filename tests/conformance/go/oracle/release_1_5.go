//go:build kuberay1.5

package main

import (
	"context"

	"k8s.io/client-go/tools/record"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray"
)

var rayKinds = []client.Object{&rayv1.RayCluster{}, &rayv1.RayJob{}, &rayv1.RayService{}}

func (r *healthyRay) GetDashboardClient(ctrl.Manager) connect { return r.connect }

func reconcilers(ctx context.Context, w *world, clusters ray.RayClusterReconcilerOptions, jobs ray.RayJobReconcilerOptions) (map[string]reconcile.Reconciler, chan string) {
	recorder := record.NewFakeRecorder(mostEvents)
	cluster := ray.NewReconciler(ctx, w, clusters)
	job := ray.NewRayJobReconciler(ctx, w, jobs, &healthyRay{})
	service := ray.NewRayServiceReconciler(ctx, w, &healthyRay{})
	cluster.Recorder, job.Recorder, service.Recorder = recorder, recorder, recorder
	return map[string]reconcile.Reconciler{"RayCluster": cluster, "RayJob": job, "RayService": service}, recorder.Events
}
