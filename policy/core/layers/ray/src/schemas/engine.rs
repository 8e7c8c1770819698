//! What a model passes to vLLM. Its arguments change with the image, so any key may be right.

use rayward_text::record;
use rayward_text::shape::{Others, Shape};

use super::values::{ANY, BARE_FROM_ONE};

/// A model's `engine_kwargs`, with the arguments that are most used. Only the values that Ray
/// itself computes with have a shape.
pub static ENGINE: Shape = record! { Others::Taken(&ANY);
    /// Across how many GPUs each layer is split.
    tensor_parallel_size: BARE_FROM_ONE,
    /// Into how many stages the layers are split. Each has its own GPUs.
    pipeline_parallel_size: BARE_FROM_ONE,
    /// How many copies run in step. Only the `dp` and `pd` builders place them.
    data_parallel_size: ANY,
    /// The most tokens of a prompt and its answer together.
    max_model_len: ANY,
    /// The share of each GPU's memory that the engine takes.
    gpu_memory_utilization: ANY,
    /// The most requests in one batch.
    max_num_seqs: ANY,
    /// The most tokens in one batch.
    max_num_batched_tokens: ANY,
    /// The type of the weights, such as `bfloat16`.
    dtype: ANY,
    /// The type of the attention cache, such as `fp8`.
    kv_cache_dtype: ANY,
    /// How the weights were compressed, such as `awq`.
    quantization: ANY,
    /// How the weights are read.
    load_format: ANY,
    /// Whether Python code that comes with the model may run.
    trust_remote_code: ANY,
    /// Skips CUDA graphs, to start sooner and run slower.
    enforce_eager: ANY,
    /// Whether prompts that start alike share their work.
    enable_prefix_caching: ANY,
    /// Whether a long prompt is read over several batches.
    enable_chunked_prefill: ANY,
    /// Whether a model's experts are spread over the GPUs.
    enable_expert_parallel: ANY,
    /// Whether the engine takes LoRA adapters.
    enable_lora: ANY,
    /// The most adapters in one batch.
    max_loras: ANY,
    /// The highest rank of an adapter.
    max_lora_rank: ANY,
    /// Whether the model may decide to call tools.
    enable_auto_tool_choice: ANY,
    /// The format in which the model calls tools.
    tool_call_parser: ANY,
    /// The format in which the model sets its reasoning apart.
    reasoning_parser: ANY,
    /// How the attention cache travels between replicas.
    kv_transfer_config: ANY,
    /// How a smaller model proposes tokens ahead.
    speculative_config: ANY,
    /// Switches the engine's statistics off. It needs `log_engine_metrics: false`.
    disable_log_stats: ANY,
};

/// The arguments of vLLM 0.34, which Ray 2.61 comes with, joined by spaces.
pub const ENGINE_ARGUMENTS: &str = "\
    additional_config aggregate_engine_logging all2all_backend allow_credentials \
    allow_deprecated_quantization allowed_headers allowed_local_media_path allowed_media_domains \
    allowed_methods allowed_origins anthropic_disabled_thinking_effort api_key async_scheduling \
    attention_backend attention_config aux_output_config block_size \
    cache_aware_admission_threshold cache_aware_admission_window chat_template \
    chat_template_content_format checkpoint_prepare_on_startup code_revision cohere_format \
    cohere_is_reasoning_model collect_detailed_traces compilation_config config_format convert \
    cp_kv_cache_interleave_size cpu_distributed_timeout_seconds cpu_offload_gb cpu_offload_params \
    cudagraph_capture_sizes cudagraph_metrics custom_histogram_buckets data_parallel_address \
    data_parallel_backend data_parallel_external_lb data_parallel_hybrid_lb \
    data_parallel_multi_port_external_lb data_parallel_rank data_parallel_rpc_port \
    data_parallel_size data_parallel_size_local data_parallel_start_rank \
    data_parallel_supervisor_port dbo_decode_token_threshold dbo_prefill_token_threshold \
    dcp_comm_backend dcp_kv_cache_interleave_size dcp_q_replicate decode_context_parallel_size \
    default_chat_template_kwargs default_mm_loras device_ids diffusion_config \
    disable_access_log_for_endpoints disable_cascade_attn disable_chunked_mm_input \
    disable_custom_all_reduce disable_fastapi_docs disable_hybrid_kv_cache_manager \
    disable_log_stats disable_nccl_for_dp_synchronization disable_sliding_window \
    disable_uvicorn_access_log distributed_executor_backend distributed_timeout_seconds \
    download_dir dp_supervisor_probe_failure_threshold dp_supervisor_probe_interval_s \
    dp_supervisor_probe_timeout_s dp_sync_interval dtype ec_manager_config ec_transfer_config \
    elastic_ep_max_dp_size enable_auto_tool_choice enable_batch_sharded_sampling \
    enable_chunked_prefill enable_cumem_allocator enable_dbo enable_elastic_ep \
    enable_ep_weight_filter enable_eplb enable_expert_parallel enable_extensible_kv_cache \
    enable_fault_tolerance enable_flash_late_interaction enable_flashinfer_autotune \
    enable_force_include_usage enable_hc_sp enable_layerwise_nvtx_tracing enable_log_deltas \
    enable_log_outputs enable_log_requests enable_logging_iteration_details enable_lora \
    enable_mamba_cache_stochastic_rounding enable_mamba_shared_prefix_checkpoint \
    enable_mfu_metrics enable_mixed_moe_lora_format enable_mm_embeds enable_mm_processor_stats \
    enable_moe_shared_loras enable_nccl_comm_suspend enable_offline_docs \
    enable_per_request_metrics enable_prefix_caching enable_prompt_embeds \
    enable_prompt_tokens_details enable_request_id_headers enable_return_routed_experts \
    enable_scale_out enable_server_load_tracking enable_shm_tensor_arena enable_sleep_mode \
    enable_ssl_refresh enable_tokenizer_info_endpoint enable_tower_connector_lora \
    enable_trace_replay enforce_eager engram_config eplb_config \
    exclude_tools_when_tool_choice_none expert_placement_strategy fail_on_environ_validation \
    fault_tolerance_config fingerprint_mode fingerprint_value fully_sharded_loras \
    gdn_prefill_backend generation_config gpu_memory_utilization grpc_port h11_max_header_count \
    h11_max_incomplete_event_size hf_config_path hf_overrides hf_token host ignore_patterns \
    interleave_mm_strings io_processor_plugin ir_op_priority jit_monitor_mode jit_monitor_verbose \
    kda_decode_backend kda_prefill_backend kernel_config kv_cache_dtype \
    kv_cache_dtype_skip_layers kv_cache_memory_bytes kv_cache_metrics kv_cache_metrics_sample \
    kv_events_config kv_offloading_backend kv_offloading_size kv_sharing_fast_prefill \
    kv_transfer_config language_model_only limit_mm_per_prompt linear_backend load_format \
    log_config_file log_error_stack log_level logging_config logits_processors logprobs_mode \
    long_prefill_token_threshold long_prefill_token_threshold_adaptive lora_dtype lora_modules \
    lora_target_modules mamba_backend mamba_block_size mamba_cache_dtype mamba_cache_mode \
    mamba_cache_philox_rounds mamba_config mamba_ssm_cache_dtype mamba_ssu_algorithm master_addr \
    master_port max_cpu_loras max_cudagraph_capture_size max_log_len max_logprobs \
    max_lora_cls_labels max_lora_rank max_loras max_model_len max_num_active_seqs \
    max_num_batched_tokens max_num_inflight_kv_loads max_num_queued_reqs max_num_queued_tokens \
    max_num_scheduled_tokens max_num_seqs max_parallel_loading_workers media_io_kwargs middleware \
    mm_device_do_normalize mm_encoder_attn_backend mm_encoder_attn_dtype \
    mm_encoder_fp8_scale_path mm_encoder_fp8_scale_save_margin mm_encoder_fp8_scale_save_path \
    mm_encoder_only mm_encoder_tp_mode mm_hasher_algorithm mm_ipc_gpu_memory_gb \
    mm_processor_cache_gb mm_processor_cache_type mm_processor_device mm_processor_kwargs \
    mm_shm_cache_max_object_size_mb mm_tensor_ipc model model_class_overrides model_impl \
    model_loader_extra_config model_weights moe_backend monokernel nnodes node_rank \
    num_gpu_blocks_override numa_bind numa_bind_cpus numa_bind_nodes offload_backend \
    offload_group_size offload_num_in_group offload_params offload_prefetch_step \
    optimization_level otlp_traces_endpoint override_generation_config \
    per_request_spec_decode_metrics performance_mode pipeline_parallel_size pooler_config port \
    prefill_context_parallel_size prefill_schedule_interval prefix_cache_retention_interval \
    prefix_caching_hash_algo prefix_match_unit profiler_config pt_load_map_location quantization \
    quantization_config ray_workers_use_nsight reasoning_config reasoning_effort_map \
    reasoning_parser reasoning_parser_plugin renderer_num_workers replayssm_buffer_len \
    response_role return_sampling_mask return_tokens_as_token_ids revision root_path runner \
    safetensors_load_strategy safetensors_prefetch_block_size safetensors_prefetch_num_threads \
    scheduler_cls scheduler_reserve_full_isl scheduling_policy seed served_model_name \
    show_hidden_metrics_for_version shuffle_safetensors_files shutdown_timeout skip_mm_profiling \
    skip_tokenizer_init sleep_mode_backend sleep_mode_offload_cudagraph \
    sleep_preserve_parameter_names sparse_indexer_topk_backend spec_method spec_model spec_tokens \
    specialize_active_lora speculative_config sse_keep_alive_interval ssl_ca_certs ssl_cert_reqs \
    ssl_certfile ssl_ciphers ssl_keyfile stream_interval structured_outputs_config \
    swa_bounded_replay tensor_parallel_size tokenizer tokenizer_mode tokenizer_revision \
    tokens_only tool_call_parser tool_parser_plugin tool_server tool_strict_level \
    trust_remote_code trust_request_chat_template trust_request_mm_kwargs ubatch_size uds \
    use_fp64_gumbel use_replayssm use_tqdm_on_load uvicorn_log_level video_pruning_method \
    video_pruning_rate watchdog_config watermark watermark_config weight_transfer_config \
    worker_cls worker_extension_cls";

/// Arguments that an older vLLM had, and 0.34 has not, joined by spaces.
pub const FORMER_ENGINE_ARGUMENTS: &str = "\
    calculate_kv_scales cuda_graph_sizes device disable_async_output_proc \
    disable_frontend_multiprocessing disable_log_requests disable_mm_preprocessor_cache \
    enable_lora_bias enable_prompt_adapter enable_reasoning guided_decoding_backend \
    guided_decoding_disable_additional_properties guided_decoding_disable_any_whitespace \
    guided_decoding_disable_fallback logits_processor_pattern long_lora_scaling_factors \
    lora_extra_vocab_size max_long_partial_prefills max_num_partial_prefills \
    max_prompt_adapter_token max_prompt_adapters max_seq_len_to_capture multi_step_stream_outputs \
    num_lookahead_slots num_redundant_experts num_scheduler_steps num_speculative_tokens \
    override_neuron_config override_pooler_config preemption_mode qlora_adapter_name_or_path \
    rope_scaling rope_theta scheduler_delay_factor speculative_model swap_space task \
    tokenizer_pool_extra_config tokenizer_pool_size tokenizer_pool_type use_v2_block_manager \
    worker_use_ray";
