shoal_family(VARIANTS acrobot.c cartpole.c mountain_car.c mountain_car_continuous.c pendulum.c
             PORTABLE)
